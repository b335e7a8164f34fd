"""Tables and sentences as plain text."""

import math
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from ermodel.text.cells import (
    SIZES,
    TextColumn,
    chances_in,
    fates,
    plain_columns,
    rows_to_show,
    size_format,
    unit_columns,
)
from ermodel.text.columns import PRINTED
from ermodel.text.wording import printable

LONGEST_LABEL = 48


def paragraphs(*blocks: list[str]) -> str:
    """The blocks of lines, with a blank line between them."""
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def unit_lines(table: pd.DataFrame, rows: int | None, level: float) -> list[str]:
    """A table of units, cut to about `rows` rows: those that matter most."""
    kept = rows_to_show(table, rows)
    return _with_gaps(table, kept, unit_columns(table.iloc[kept], PRINTED, level))


def table_lines(
    table: pd.DataFrame, rows: int | None, forms: Mapping[str, str] | None = None, no: str = ""
) -> list[str]:
    """Any other table: its first `rows` rows, or if it has groups those that matter most."""
    grouped = any(fates(table))
    kept = rows_to_show(table, rows) if grouped else list(range(len(table))[:rows])
    usual = dict.fromkeys(table.select_dtypes("float").columns, "{:z.2f}")
    usual |= {name: size_format(table[name]) for name in usual if name in SIZES}
    columns = plain_columns(table.iloc[kept], forms or usual, no, chances_in(table))
    return _with_gaps(table, kept, columns)


def _with_gaps(table: pd.DataFrame, kept: list[int], columns: list[TextColumn]) -> list[str]:
    """The rows that were kept, with a line for each run of the others that says what they are."""
    (header, *body), fate = aligned(columns), fates(table)
    lines = [header]
    for before, row, line in zip([-1, *kept], [*kept, len(table)], [*body, None], strict=True):
        if len(skipped := fate[before + 1 : row]):
            each = [f"{count:,} {word}" for word, count in Counter(filter(None, skipped)).items()]
            lines.append(f"... {len(skipped):,} more" + f" ({'; '.join(each)})" * bool(each))
        lines += [] if line is None else [line]
    if len(kept) < len(table):
        lines.append(f"{len(kept):,} of {len(table):,} rows. summary() (--rows all) shows all.")
    return lines


def study_lines(table: pd.DataFrame) -> list[str]:
    """A row for each method and measure, and a column for each scenario."""
    settings = table.iloc[:, : table.columns.tolist().index("method")]
    scenario = settings.astype(str).agg(", ".join, axis=1)
    cells = table.assign(
        scenario=scenario, cell=list(map(_with_error, table["mean"], table["mcse"]))
    )
    wide = cells.pivot_table("cell", ["method", "measure"], "scenario", "first", sort=False)
    order = pd.MultiIndex.from_frame(table[["method", "measure"]]).unique()
    wide = wide.loc[order, scenario.unique()].rename_axis(index=[None, None])
    text = wide.rename_axis(columns=", ".join(settings.columns)).to_string(na_rep="")
    return [line.rstrip() for line in text.splitlines()]


def aligned(columns: list[TextColumn]) -> list[str]:
    """A line for the headings and one for each row, with numbers to the right."""
    padded = []
    for column in columns:
        texts = [column.heading, *map(printable, column.cells)]
        width = min(max(map(len, texts)), LONGEST_LABEL)
        padded.append([t.rjust(width) if column.numeric else t.ljust(width) for t in texts])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def _with_error(mean: float, error: float) -> str:
    """The mean to the first digit of its error, or the second if the first is 1."""
    if not error > 0:
        return "" if math.isnan(mean) else f"{mean:.3g}"
    digits = min(max(-math.floor(math.log10(error / 2)), 0), 6)
    return f"{mean:z.{digits}f} ± {error:.{digits}f}"
