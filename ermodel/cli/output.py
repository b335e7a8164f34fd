"""What a command prints."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ermodel.results.result import Result

MOST_ROWS = 400  # in the readable table


def show(result: "Result", quiet: bool, csv: bool = False) -> None:
    """A readable summary; or the table as CSV, with the sentences on standard error."""
    from ermodel.views.export import csv_text
    from ermodel.views.text import printable

    if not csv:
        encoding = sys.stdout.encoding
        print(result.summary(MOST_ROWS).encode(encoding, "backslashreplace").decode(encoding))
        return
    sys.stdout.buffer.write(csv_text(result.table).encode())
    if not quiet:
        for line in dict.fromkeys([*result.background, *result.findings]):
            print(printable(line), file=sys.stderr)
