"""Results as plain text."""

import unicodedata

import numpy as np
import pandas as pd

LONGEST_LABEL = 48
FORMATS = {
    "panel": "{}",
    "votes": "{}",
    "size": "{:,.6g}",
    "effort": "{:,.6g}",
    "raw": "{:#.3g}",
    "estimate": "{:#.3g}",
    "er": "{:.2f}",
    "50% ranks": "{}",
    "90% ranks": "{}",
    "p_top": "{:.3f}",
    "p_bottom": "{:.3f}",
    "group": "{}",
    "chance": "{:.3f}",
    "outcome": "{}",
    "draw_order": "{}",
}
MARKS = ("flagged", "shortlisted", "borderline")  # shown as a word, on the rows where they hold


def summary(
    background: list[str], table: pd.DataFrame, findings: list[str], rows: int | None
) -> str:
    """The findings come last, where they stay on the screen after a long table."""
    blocks = [background, _table_lines(table, rows), findings]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _table_lines(table: pd.DataFrame, rows: int | None) -> list[str]:
    kept = _rows_to_show(table, rows or len(table))
    columns = _columns(table.iloc[kept])
    aligned = [_align(title, cells) for title, cells in columns.items()]
    header, *body = ("  ".join(cells).rstrip() for cells in zip(*aligned, strict=True))
    lines = [header]
    for skipped, line in zip(np.diff(kept, prepend=-1) - 1, body, strict=True):
        lines += [f"... {skipped:,} more", line] if skipped else [line]
    return lines


def _rows_to_show(table: pd.DataFrame, rows: int) -> list[int]:
    """Both ends, and the rows closest to where the outcome changes."""
    outcome = table[[name for name in ("panel", "group", *MARKS) if name in table]].to_numpy()
    changes = np.flatnonzero((outcome[1:] != outcome[:-1]).any(axis=1)) + 0.5
    landmarks = np.array([0, len(table) - 1, *changes[:rows]])
    distance = np.abs(np.arange(len(table))[:, None] - landmarks).min(axis=1)
    return sorted(np.argsort(distance, kind="stable")[:rows].tolist())


def _columns(table: pd.DataFrame) -> dict[str, list[str]]:
    def interval(low: str, high: str) -> list[str]:
        return [f"{a}-{b}" for a, b in zip(table[low], table[high], strict=True)]

    ranges = {
        "50% ranks": interval("rank_q25", "rank_q75"),
        "90% ranks": interval("rank_q05", "rank_q95"),
    }
    table = table.assign(**ranges)
    columns = {str(table.columns[0]): table.iloc[:, 0].tolist()}
    for name, form in FORMATS.items():
        if name in table:
            columns[name] = [_cell(value, form) for value in table[name].tolist()]
    marks = table[[name for name in MARKS if name in table]]
    columns[""] = [", ".join(marks.columns[row]) for row in marks.to_numpy(dtype=bool)]
    return columns


def _cell(value: object, form: str) -> str:
    if isinstance(value, str):
        return value
    if value is pd.NA or value != value:
        return ""
    return f"{value:,.0f}" if isinstance(value, float) and abs(value) >= 1e5 else form.format(value)


def _align(title: str, cells: list[str]) -> list[str]:
    texts = [title, *(printable(cell) for cell in cells)]
    width = min(max(map(len, texts)), LONGEST_LABEL)
    is_number = FORMATS.get(title, "{}") != "{}" or title in ("votes", "50% ranks", "90% ranks")
    return [text.rjust(width) if is_number else text.ljust(width) for text in texts]
