"""How a source lays out its votes: long or wide, on one sheet or a sheet per panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ermodel.errors import InputError
from ermodel.reading import wide
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted, describe_columns, find_columns
from ermodel.reading.selection import Selection
from ermodel.reading.sheets import data_sheets
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Table
from ermodel.tables.wording import option, quoted


@dataclass(frozen=True, eq=False)
class VoteColumns:
    """The columns that hold the votes."""

    labels: dict[str, str]  # of the proposal; the assessor, unless wide; the panel, if any
    grades: list[str]  # one column, one for each criterion, or one for each assessor
    ignored: Sequence[str] = ()  # assessors' columns that the user dropped

    @property
    def is_wide(self) -> bool:
        """Whether each assessor has a column."""
        return "assessor" not in self.labels

    def describe(self) -> str:
        """The columns, in a sentence."""
        grades = "a column for each assessor:" if self.is_wide else "grades in"
        return f"{describe_columns(self.labels)[:-1]}; {grades} {quoted(self.grades, 12)}."


@dataclass(frozen=True)
class NamedColumns:
    """What the user said about the columns."""

    proposal: Role
    assessor: Role
    grade: Role
    panel: Role
    patterns: list[str]  # of the assessors' columns
    criteria: list[str]

    def __post_init__(self) -> None:
        if self.patterns and (self.assessor.given or self.grade.given or self.criteria):
            raise InputError(
                f"{option('assessor_columns')} is for a sheet with a column for each assessor. It "
                f"cannot go with {option('assessor')}, {option('grade')} or {option('criteria')}."
            )
        if self.criteria and self.grade.given:
            raise InputError(f"Give either {option('grade')} or {option('criteria')}, not both.")

    def open(
        self, source: FileOrFrame, selection: Selection, log: Log
    ) -> tuple[Table, VoteColumns]:
        """The votes of all the sheets as one table, and its layout."""
        roles = [self.proposal, self.assessor, self.grade, self.panel]
        wanted = Wanted(roles, [*self.patterns, *self.criteria])
        sheets = data_sheets(source, selection.sheet, wanted, log, self._holds_votes)
        table = sheets[0] if len(sheets) == 1 else self._combine(sheets, log)
        labels = self._labels(table)
        if "panel" in labels and not self.panel.given and not table[labels["panel"]].filled.any():
            del labels["panel"]
        if "assessor" in labels:
            return table, VoteColumns(labels, self._grade_columns(table, labels))
        proposals = table[labels["proposal"]].texts
        dropped = [n for n in selection.drop if n in table.columns and n not in proposals]
        grades = wide.assessor_columns(table, self.patterns, {*labels.values(), *dropped}, log)
        if dropped:
            log.left_out.append(f"Dropped the columns {quoted(dropped)}.")
        return table, VoteColumns(labels, grades, dropped)

    def _is_wide(self, names: list[str]) -> bool:
        long = self.criteria or self.grade.given or self.assessor.given
        if self.patterns or long:
            return not long
        return not self.assessor.candidates(names) and bool(wide.numbered_assessors(names))

    def _holds_votes(self, names: list[str]) -> bool:
        """Generous, so that a panel's sheet with a slip in its header is refused, not skipped."""
        if self.patterns:
            labels = self.proposal.candidates(names)
            matched = wide.possible_assessors(self.patterns, [n for n in names if n not in labels])
            return len(matched) + bool(labels) > 1
        long = Wanted([self.proposal, self.assessor, self.grade], self.criteria)
        return long(names) > 1 or self._is_wide(names)

    def _labels(self, table: Table) -> dict[str, str]:
        names = list(table.columns)
        if self._is_wide(names):
            return find_columns(table, [self.proposal, self.panel], ["proposal"])
        if not self.assessor.given and not self.assessor.candidates(names):
            try:
                self.assessor.require(table)
            except InputError as error:
                hint = f"If each assessor has a column, name those with {option(wide.OPTION)}."
                raise InputError(f"{error} {hint}") from None
        grade = [self.grade] if self.grade.given else []
        roles = [self.proposal, self.assessor, self.panel, *grade]
        found = find_columns(table, roles, ["proposal", "assessor"])
        return {role: name for role, name in found.items() if role != "grade"}

    def _grade_columns(self, table: Table, labels: dict[str, str]) -> list[str]:
        roles = [Role("criteria", name) for name in self.criteria] or [self.grade]
        found = [role.require(table, labels.values()) for role in roles]
        if len({*found, *labels.values()}) < len(found) + len(labels):
            raise InputError(f"{option('criteria')} must name columns that have no other role.")
        return found

    def _combine(self, sheets: list[Table], log: Log) -> Table:
        """Stack the sheets. Unless they have a column for the panel, each is a panel."""
        names = quoted([sheet.sheets[0] for sheet in sheets], 30)
        try:
            roles = [self._sheet_roles(sheet) for sheet in sheets]
        except InputError as error:
            hint = f"If that sheet holds no votes, choose the others with {option('sheet')}."
            raise InputError(f"{error} {hint}") from None
        if len({"assessor" in found for found in roles}) > 1:
            raise InputError(
                f"{sheets[0].file}: of the sheets {names}, some have a row for each vote and some "
                f"a column for each assessor. Choose those to read with {option('sheet')}."
            )
        spelling = {role: name for found in reversed(roles) for role, name in found.items()}
        by_sheet = "panel" not in spelling
        spelling.setdefault("panel", "panel")
        table = Table.stack([_respelt(s, r, spelling) for s, r in zip(sheets, roles, strict=True)])
        if (
            by_sheet
            and "assessor" in spelling
            and all(
                len(sheet[found["assessor"]].texts) == 1
                for sheet, found in zip(sheets, roles, strict=True)
            )
        ):
            raise InputError(
                f"{table.file} has a sheet for each assessor, but sheets are read as panels. Put "
                "all the votes on one sheet, or give every sheet a column 'panel'."
            )
        log.notes.append(f"The sheets {names} were read {'as panels' if by_sheet else 'together'}.")
        return table

    def _sheet_roles(self, sheet: Table) -> dict[str, str]:
        found = self._labels(sheet)
        if "assessor" in found:
            grades = self._grade_columns(sheet, found)
            found |= {f"grade {position}": name for position, name in enumerate(grades)}
        return found


def _respelt(sheet: Table, found: dict[str, str], spelling: dict[str, str]) -> Table:
    """A sheet with its roles' columns named as on the other sheets, and with a panel column."""
    renamed = {spelling[role]: sheet[name] for role, name in found.items()}
    renamed.setdefault(spelling["panel"], TextColumn.constant(sheet.sheets[0], len(sheet)))
    others = {name: cells for name, cells in sheet.columns.items() if name not in found.values()}
    return replace(sheet, columns=renamed | others | renamed)
