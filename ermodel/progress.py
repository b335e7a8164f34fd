"""A progress bar on standard error that appears only once work has proved to be long."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 1.5  # seconds before a bar appears

Report = Callable[[str, float], None]


def silent(description: str, share: float) -> None:
    """The report that nobody reads."""


@contextmanager
def progress(enabled: bool) -> Iterator[Report]:
    """Yield `report(description, share done)`. Nothing is drawn outside terminals and Jupyter."""
    started = time.monotonic()
    with ExitStack() as stack:
        show: Report | None = None

        def report(description: str, share: float) -> None:
            nonlocal show
            if time.monotonic() - started >= PATIENCE:
                show = show or _open_bar(stack)
                show(description, share)

        yield report if enabled else silent


def _open_bar(stack: ExitStack) -> Report:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        return silent
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = stack.enter_context(Progress(*columns, console=console, transient=True))
    task = bar.add_task("", total=1)
    return lambda description, share: bar.update(task, description=description, completed=share)
