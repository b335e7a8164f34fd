"""Read who there is to review what: proposals, assessors, conflicts and expertise."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.reading.cells import Cells
from ermodel.reading.info import file_and_sheet
from ermodel.reading.labels import labelled_rows, read_labels
from ermodel.reading.roles import Role, Wanted, find_columns
from ermodel.reading.selection import Selection
from ermodel.reading.sources import Table
from ermodel.tables import Units
from ermodel.tables.limits import check_limit
from ermodel.text.wording import fold, nearest, option, quote

PAIR = ("proposal", "assessor")


def read_list(source: object, role: str, number: str) -> pd.DataFrame:
    """A row for each label in each panel: `role`, `panel` if there is one, and `number` or NaN.

    The source is a table, a list of labels, a mapping from label to `number`, or a count.
    """
    name = f"{role}s"
    if isinstance(source, Integral):
        check_limit(option(name), "units", count := int(source))
        source = [f"{role[0].upper()}{k:0{len(str(count))}}" for k in range(1, count + 1)]
    if isinstance(source, Mapping):
        source = pd.DataFrame(list(source.items()), columns=[role, number])
    elif _is_list(source):
        source = pd.DataFrame({role: list(source)})  # type: ignore[call-overload]
    table, found = _open(source, name, [role], ["panel", number])
    log = Selection.of({}).log
    labels = {own: read_labels(table, found[own], log) for own in (role, "panel") if own in found}
    rows = pd.DataFrame({own: column.texts[column.codes] for own, column in labels.items()})
    rows[number] = Cells(table, [found[number]]).counts() if number in found else np.nan
    same = list(labels) if role == "proposal" else [role]  # a person may sit on several panels
    stated = rows.groupby(same)[number].transform("max")
    if number in found:
        Cells(table, [found[number]]).refuse(
            (rows[number] < stated).to_numpy(), f"differs from another row of that {role}."
        )
    return rows.assign(**{number: stated}).drop_duplicates().reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Grid:
    """The pairs of these proposals and assessors. A table about them may also name `others`."""

    units: Units
    assessors: Sequence[str]
    others: Collection[str] = ()  # assessors who are known, but not at hand

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.units), len(self.assessors)

    def conflicts(self, source: Any) -> Bools:
        """From a table of pairs, a list of them, or a mapping from proposal to assessors."""
        found = np.zeros(self.shape, dtype=bool)
        if isinstance(source, Mapping):
            lists = ((p, own if _is_list(own) else [own]) for p, own in source.items())
            source = [(proposal, assessor) for proposal, own in lists for assessor in own]
        if _is_list(source):
            source = _frame(list(source), PAIR, "conflicts")
        if source is None or (isinstance(source, pd.DataFrame) and source.empty):
            return found
        table, columns = _open(source, "conflicts", PAIR, ["panel"])
        rows, people = self._rows(table, columns), self._people(table, columns["assessor"])
        known = (rows >= 0) & (people >= 0)
        found[rows[known], people[known]] = True
        return found

    def expertise(self, source: Any) -> Floats | None:
        """Scores from 0, the lowest given, to 1. A pair without one has 0, or the lowest if less.

        The source has a row for each pair or a column for each assessor, or is a plain matrix.
        """
        if source is None:
            return None
        if isinstance(source, Mapping):
            rows = [(*pair, score) for pair, score in source.items() if isinstance(pair, tuple)]
            source = _frame(rows, (*PAIR, "expertise"), "expertise")
        scores = self._matrix(source) if isinstance(source, np.ndarray) else self._scores(source)
        if not np.isfinite(scores).any() or np.isinf(scores).any():
            raise InputError(f"{option('expertise')} needs scores that are finite numbers.")
        scores = np.nan_to_num(scores, nan=min(float(np.nanmin(scores)), 0))
        return np.asarray((scores - scores.min()) / (np.ptp(scores) or 1), dtype=np.float32)

    def _matrix(self, source: Any) -> Floats:
        if source.shape != self.shape or source.dtype.kind not in "biuf":
            raise InputError(
                f"As a matrix, expertise needs numbers in {self.shape[0]:,} rows, one for each "
                f"proposal, and {self.shape[1]:,} columns, one for each assessor."
            )
        return np.asarray(source, dtype=float)

    def _scores(self, source: Any) -> Floats:
        values = None
        if isinstance(source, pd.DataFrame) and not Role("proposal").candidates(
            [str(name) for name in (*source.columns, *source.index.names)]
        ):
            source = source.rename_axis(index="proposal")
            if all(kind.kind in "biuf" for kind in source.dtypes):  # no need to read it as text
                values, source = source.to_numpy(float), source.notna()
        table, columns = _open(source, "expertise", ["proposal"], ["assessor", "panel"])
        rows, names = self._rows(table, columns), list(table.without([*columns.values()]).columns)
        scores = np.full((self.shape[0] + 1, self.shape[1] + 1), np.nan)  # -1 is for the others
        if "assessor" in columns:
            name = Role("expertise").find(table) or Role("grade").find(table)
            cells = Cells(table, [name or Role("expertise").require(table)])
            people, given = self._people(table, columns["assessor"]), cells.numbers()
        else:
            rows, people = rows[None], self._positions(table.source, names)[:, None]
            cells = Cells(table, names)
            given = cells.numbers().reshape(len(names), -1) if values is None else values.T
        scores[rows, people] = given
        if (
            twice := (np.abs(scores[rows, people] - given) > 0) & (rows >= 0) & (people >= 0)
        ).any():
            cells.refuse(twice.ravel(), "differs from another score for that pair. Keep one.")
        return scores[:-1, :-1]

    def _rows(self, table: Table, columns: dict[str, str]) -> Ints:
        """Each row's proposal; -1 for one that is known but not ranked."""
        units = self.units
        everyone = Units(pd.concat([units.labels, units.unranked], ignore_index=True))
        label = table[columns["proposal"]]
        names = label.texts[label.codes]
        if "panel" in columns and not everyone.labels["proposal"].is_unique:
            names = table[columns["panel"]].texts[table[columns["panel"]].codes] + "/" + names
        codes, distinct = pd.factorize(names)
        try:
            rows = everyone.find_each(distinct.tolist())
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from None
        return np.where(rows < len(units), rows, -1)[codes]

    def _people(self, table: Table, name: str) -> Ints:
        return self._positions(table.source, table[name].texts)[table[name].codes]

    def _positions(self, source: str, names: Iterable[str]) -> Ints:
        """A misspelt name would let a conflict pass unseen, so every name must be known."""
        known = dict.fromkeys(map(fold, self.others), -1)
        known |= {fold(name): position for position, name in enumerate(self.assessors)}
        for name in names:
            if fold(name) not in known:
                raise InputError(
                    f"{source}: there is no assessor {quote(name)}.{nearest(name, self.assessors)} "
                    f"Correct it, or list them in {option('assessors')}, with a load of 0 if they "
                    "are to read nothing."
                )
        return np.array([known[fold(name)] for name in names], dtype=np.intp)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | pd.DataFrame)


def _frame(rows: list[Any], columns: Sequence[str], name: str) -> pd.DataFrame:
    if not all(_is_list(row) and len(row) == len(columns) for row in rows):
        raise InputError(f"Each item of {name} needs: {', '.join(columns)}.")
    return pd.DataFrame(rows, columns=list(columns))


def _open(
    source: object, name: str, needed: Sequence[str], optional: Sequence[str]
) -> tuple[Table, dict[str, str]]:
    """The table's rows that have every label, and the column of each role."""
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise InputError(f"{option(name)} takes a file, a DataFrame or a list, not {source!r}.")
    if isinstance(source, pd.DataFrame) and source.empty:
        raise InputError(f"{option(name)} is empty.")
    file, sheet = file_and_sheet(source)
    selection, roles = Selection.of({"sheet": sheet}), [Role(own) for own in (*needed, *optional)]
    table = selection.only_sheet(file, Wanted(roles), f"{option(name)}, as FILE:SHEET")
    if isinstance(source, pd.DataFrame):
        table = replace(table, file=f"the table of {name}")
    for role in needed:
        if not Role(role).candidates(list(table.columns)):
            raise InputError(f"{table.source} needs a column {quote(role)}, for {option(name)}.")
    columns = find_columns(table, roles, needed)
    labels = [columns[role] for role in (*PAIR, "panel") if role in columns]
    return labelled_rows(table, labels, labels, selection.log), columns
