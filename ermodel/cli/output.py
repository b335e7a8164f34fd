"""What a command prints and writes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ermodel.cli.options import OUTPUT, Options, take
from ermodel.cli.questions import answers
from ermodel.errors import InputError
from ermodel.storage.folder import FIT, NOTICE, check_free
from ermodel.storage.staging import located
from ermodel.text.wording import printable

if TYPE_CHECKING:
    from ermodel.results.result import Result

ON_SCREEN, IN_FILE = 30, 400  # rows of the readable table


@dataclass(frozen=True)
class Output:
    quiet: bool = False
    csv: bool = False
    rows: int | None = None
    out: str | None = None
    anonymise: bool = False
    compare: list[str] | None = None
    joint_ranks: float | None = None

    @classmethod
    def take(cls, options: Options) -> Self:
        """Remove the output options. A folder that will not do is refused now, before any work."""
        output = cls(options.get("quiet", False), **take(options, OUTPUT))
        if output.out is not None:
            if "compare_rules" in options:
                raise InputError("--compare-rules decides nothing, so --out has nothing to hold.")
            check_free(located(output.out))
        elif output.anonymise:
            raise InputError("--anonymise is for the results folder, so it needs --out.")
        return output

    def give(self, result: Any, check: Callable[[], list[Any]] = list) -> None:
        """Write the folder, if one is wanted, and print the result and any checks of it.

        Checks may refit many times, so they come last. As CSV, a check's table is the one shown.
        """
        notes, asked = [], answers(result, self.compare, self.joint_ranks)
        if self.csv and asked and len(asked + check()) > 1:
            raise InputError("--csv prints one table: ask for one comparison or check at a time.")
        if self.out is not None:
            result.write(self.out, anonymise=self.anonymise)
            notes.append(f"The results are in {self.out}.")
            if (located(self.out) / NOTICE).exists():
                notes.append(f"Its {FIT} and this printout are private: both name assessors.")
            if record := getattr(result, "record", None):
                notes.append(f"SHA-256 of the decision record: {record.sha256}")
        if self.csv:
            self.show(next(iter(asked or check()), result), notes)
            return
        self.show(result, notes, lambda: asked + check())

    def show(
        self, result: "Result", notes: list[str], asked: Callable[[], list[Any]] = list
    ) -> None:
        """A readable summary; or the table as CSV, with the sentences on standard error.

        The warnings come after all else, where they stay on the screen.
        """
        from ermodel.storage.spreadsheets import csv_text

        cautions = result.cautions
        if self.csv:
            sys.stdout.buffer.write(csv_text(result.table).encode())
            told = [own for own in (*result.background, *result.findings) if own not in cautions]
            for line in () if self.quiet else dict.fromkeys([*told, *notes, *cautions]):
                print(printable(line), file=sys.stderr)
            return
        say("\n".join([result.body(self._rows), *map(printable, notes)]))
        try:
            for answer in asked():
                say(f"\n{answer.section(self._rows)}")
        finally:
            if cautions:
                say("\n".join(["", *map(printable, cautions)]))

    @property
    def _rows(self) -> int:
        """A program or a file that reads the table has no screen to run out of."""
        return self.rows or (ON_SCREEN if sys.stdout.isatty() else IN_FILE)


def say(text: str) -> None:
    """Print, spelling out what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
