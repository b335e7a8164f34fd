"""Labels: present, unmistakable, and in an order that the rows' order does not affect."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.reading.cells import Cells
from ermodel.reading.log import Log
from ermodel.reading.sources import Table, TextColumn
from ermodel.reading.totals import marked_as_total, without_named_totals
from ermodel.text.wording import fold, listing, quote

_PADDED = re.compile(r"(?<![^\0])0*(\d+)(?:\.0*)?(?![^\0])")  # a whole label such as 007 or 7.0


def labelled_rows(table: Table, labels: Collection[str], data: Sequence[str], log: Log) -> Table:
    """The rows that have every label. A row with data must; totals and remarks are left out."""
    for name in labels:
        table = without_named_totals(table, name, log)
    for name in labels:
        if (blank := ~table[name].filled).any():
            idle = marked_as_total(table, blank)
            idle |= Cells(table, data).missing.reshape(-1, len(table)).all(axis=0)
            Cells(table, [name]).refuse(
                blank & ~idle,
                "stands where a label is needed. Fill it in, on every row if cells are merged; "
                "or delete the row if it holds totals or units.",
            )
            places = table.places(np.flatnonzero(blank))
            log.left_out.append(f"{places}: left out, with nothing in column {quote(name)}.")
            table = table.take(~blank)
    if not len(table):
        raise InputError(f"{table.source} has no rows with both a label and data.")
    Cells(replace(table, missing=()), list(labels)).check_calculated()
    Cells(table, data).check_calculated()
    return table


def read_labels(table: Table, name: str, log: Log) -> TextColumn:
    """A column of labels with its texts sorted, so that its codes can number the units."""
    column = table[name]
    texts = column.texts.tolist()
    joined = "\0".join(texts)  # one long text is far quicker to search than many short ones
    if twins := alike(texts, fold(joined).split("\0")):
        one, other = (int(np.argmax(column.codes == texts.index(text))) for text in twins[0][:2])
        raise InputError(
            f"{Cells(table, [name]).quoted(other)} differs only in case, spacing or punctuation "
            f"from {quote(column[one])} ({table.place(one)}). Spell them alike if they are the "
            "same, or give them clearly different labels."
        )
    unpadded = _PADDED.sub(r"\1", joined)
    if unpadded != joined and (twins := alike(texts, unpadded.split("\0"))):
        pairs = listing(sorted(" and ".join(map(quote, sorted(twin))) for twin in twins))
        log.notes.append(f"In column {quote(name)}, these labels were kept apart: {pairs}.")
    return in_order(column)


def in_order(column: TextColumn) -> TextColumn:
    """The same column with its texts sorted, numbers at their ends by value: P2 before P10."""
    texts = column.texts.tolist()
    stems = np.array([text.rstrip("0123456789") for text in texts], dtype=object)
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__), dtype=np.intp)
    order = order[np.lexsort((lengths[order], pd.factorize(stems, sort=True)[0][order]))]
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    return TextColumn(column.texts[order], position[column.codes])


def within(outer: TextColumn, inner: TextColumn, source: str) -> TextColumn:
    """The labels `outer/inner`, in the order of the outer and then of the inner."""
    pairs, codes = np.unique(outer.codes * len(inner.texts) + inner.codes, return_inverse=True)
    first, second = np.divmod(pairs, len(inner.texts))
    texts = outer.texts[first] + "/" + inner.texts[second]
    if twins := alike(texts.tolist(), texts.tolist()):
        raise InputError(f"{source}: two labels would both be {quote(twins[0][0])}. Rename one.")
    return TextColumn(texts, codes)


def alike(texts: list[str], spellings: list[str]) -> list[list[str]]:
    """The groups of texts that have the same spelling."""
    if len(set(spellings)) == len(texts):
        return []
    groups: dict[str, list[str]] = {}
    for text, spelt in zip(texts, spellings, strict=True):
        groups.setdefault(spelt, []).append(text)
    return [group for group in groups.values() if len(group) > 1]
