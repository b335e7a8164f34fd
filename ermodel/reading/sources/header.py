"""Find the header in a grid of cells, under whatever titles stand above it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Table

# How many of the columns that a reader looks for are among a row's texts.
Recognise = Callable[[Sequence[str]], int]
HEAD = 50  # the header is among this many rows that are not empty


def header_row(head: Sequence[Sequence[str]], recognise: Recognise) -> int:
    """The first row that names most of the wanted columns and is about as wide as the table."""
    widths = [sum(map(bool, row)) for row in head]
    merits = [
        (recognise(row), 2 * width > max(widths)) for row, width in zip(head, widths, strict=True)
    ]
    return merits.index(max(merits))


def under_header(file: str, sheet: str, grid: Sequence[TextColumn], recognise: Recognise) -> Table:
    """The table in a grid whose first row is row 1. Its rows are none if the grid is empty."""
    filled = np.flatnonzero(np.any([column.filled for column in grid], axis=0))[:HEAD]
    if not filled.size:
        return Table.of(file, sheet, [], [], filled)
    titles = header_row([[column[row] for column in grid] for row in filled], recognise)
    top = int(filled[titles])
    names = [column[top] for column in grid]
    echoes = np.ones(len(grid[0]), dtype=bool)
    for column in grid:
        echoes &= column.codes == column.codes[top]
    body = ~echoes
    body[:top] = False
    columns = [column.take(body) for column in grid]
    table = Table.of(file, sheet, names, columns, np.flatnonzero(body) + 1)
    remarks = []
    if titles:
        remarks.append(f"{table.source}: the header is row {top + 1}; the rows above were skipped.")
    unnamed = (n for n, name in enumerate(names, 1) if not name and columns[n - 1].filled.any())
    remarks += [f"{table.source}: column {n} has values but no name." for n in islice(unnamed, 3)]
    if echoes.sum() > 1:
        remarks.append(f"{table.source}: rows that repeat the header were skipped.")
    return replace(table, remarks=tuple(remarks))
