"""Progress on standard error, shown only once work has proved to be long."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 1.5  # seconds before a bar appears
LINE_EVERY = 10.0  # seconds between plain lines, where standard error is a file or a pipe

Report = Callable[[str, float], None]


def silent(description: str, share: float) -> None:
    """The report that nobody reads."""


@contextmanager
def progress(enabled: bool, known_long: bool = False) -> Iterator[Report]:
    """Yield `report(description, share done)`: a bar, or in a log a line now and then."""
    started = time.monotonic()
    with ExitStack() as stack:
        show: Report | None = None

        def report(description: str, share: float) -> None:
            nonlocal show
            if known_long or time.monotonic() - started >= PATIENCE:
                show = show or _open_bar(stack)
                show(description, share)

        yield report if enabled else silent


def _open_bar(stack: ExitStack) -> Report:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if console.is_jupyter:
        return _notebook_bar(stack)
    if not console.is_terminal:
        return _plain_lines()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = stack.enter_context(Progress(*columns, console=console, transient=True))
    task = bar.add_task("", total=1)
    return lambda description, share: bar.update(task, description=description, completed=share)


def _plain_lines() -> Report:
    due = time.monotonic() + LINE_EVERY / 5

    def show(description: str, share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LINE_EVERY
            print(f"ermodel: {description} ({share:.0%})", file=sys.stderr, flush=True)

    return show


def _notebook_bar(stack: ExitStack) -> Report:
    """A plain HTML bar, since rich's needs ipywidgets."""
    from IPython.display import display

    shown = display({"text/plain": ""}, raw=True, display_id=True)
    stack.callback(shown.update, {"text/plain": ""}, raw=True)

    def show(description: str, share: float) -> None:
        bar = f'{html.escape(description)} <progress value="{share:.3f}"></progress>'
        shown.update({"text/html": bar}, raw=True)

    return show
