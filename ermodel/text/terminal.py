"""Tables and sentences as plain text."""

import math

import numpy as np
import pandas as pd

from ermodel.text.cells import TextColumn, plain_columns, rows_to_show, unit_columns
from ermodel.text.columns import PRINTED
from ermodel.text.wording import printable

LONGEST_LABEL = 48


def paragraphs(*blocks: list[str]) -> str:
    """The blocks of lines, with a blank line between them."""
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def unit_lines(table: pd.DataFrame, rows: int | None, level: float) -> list[str]:
    """A table of units, cut to about `rows` rows at its ends and around its lines."""
    kept = rows_to_show(table, rows or len(table))
    header, *body = aligned(unit_columns(table.iloc[kept], PRINTED, level))
    lines = [header]
    for skipped, line in zip(np.diff(kept, prepend=-1) - 1, body, strict=True):
        lines += [f"... {skipped:,} more", line] if skipped else [line]
    return lines


def table_lines(table: pd.DataFrame, rows: int | None) -> list[str]:
    """The first `rows` rows of any other table."""
    shown = table.iloc[:rows]
    forms = dict.fromkeys(shown.select_dtypes("float").columns, "{:z.2f}")
    lines = aligned(plain_columns(shown, forms, no=""))
    return lines + [f"... {len(table) - len(shown):,} more"] * (len(shown) < len(table))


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
