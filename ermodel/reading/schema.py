"""Infer how a source lays out its votes: long or wide, on one sheet or on several."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ermodel.errors import InputError
from ermodel.reading.cells import is_missing
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted, describe_columns, find_columns
from ermodel.reading.rounds import Sources, named_as_rounds, panel_sheets, sheets_of_each, widened
from ermodel.reading.selection import Selection
from ermodel.reading.series import describes_row, members, numbered_assessors, series_columns
from ermodel.reading.sources import TextColumn
from ermodel.reading.sources.table import CELL, HEADER, Table
from ermodel.tables.notation import any_number
from ermodel.text.wording import listing, option, quote, quoted

ACROSS = {"assessor": option("assessor_columns"), "proposal": option("proposal_columns")}
_GRID = re.compile(r"(.*)\[(.+)\]")  # how a form heads the items of one question


@dataclass(frozen=True, eq=False)
class VoteSchema:
    """The columns that hold the votes."""

    labels: dict[str, str]  # of the proposal; the assessor, unless wide; the panel, if any
    grades: list[str]  # one column, one for each criterion, or one for each assessor
    description: str
    dropped: Sequence[str] = ()  # the columns of a wide sheet that the user left out
    rounds: bool | None = None  # whether sheets are rounds, if that was said or inferred

    @property
    def is_wide(self) -> bool:
        return "assessor" not in self.labels


@dataclass(frozen=True)
class NamedColumns:
    """What the user said about the columns."""

    roles: dict[str, Role]  # proposal, assessor, grade and panel
    across: str  # who has a column each, if the sheet is wide: a key of ACROSS
    patterns: list[str]  # of those columns
    criteria: list[str]
    rounds: bool | None = None  # whether a workbook's sheets are rounds, and not panels

    def __post_init__(self) -> None:
        if self.patterns and self._names_long_columns:
            raise InputError(
                f"{ACROSS[self.across]} is for a sheet with a column for each {self.across}. It "
                f"cannot go with {option(self.across)}, {option('grade')} or {option('criteria')}."
            )
        if self.criteria and self.roles["grade"].given:
            raise InputError(f"Give either {option('grade')} or {option('criteria')}, not both.")

    @property
    def _names_long_columns(self) -> bool:
        return bool(self.criteria or self.roles["grade"].given or self.roles[self.across].given)

    @property
    def _down(self) -> Role:
        """Who has a row each in a wide sheet."""
        return self.roles["proposal" if self.across == "assessor" else "assessor"]

    def infer(self, source: Sources, chosen: Selection) -> tuple[Table, VoteSchema]:
        """The votes of all the files and sheets as one table, and its schema."""
        wanted = Wanted(list(self.roles.values()), [*self.patterns, *self.criteria])
        sheets = sheets_of_each(source, lambda own: chosen.sheets(own, wanted, self._holds_votes))
        rounds = named_as_rounds(sheets) or None if self.rounds is None else self.rounds
        people: set[str] = set()
        if rounds or len({sheet.file for sheet in sheets}) > 1:
            sheets, people = self._alike(sheets)
        table = sheets[0] if len(sheets) == 1 else self._combine(sheets, bool(rounds), chosen.log)
        table, schema = self._schema(table, chosen)
        if lost := people - {*schema.grades, *schema.dropped}:
            raise InputError(
                f"{table.source}: a later round has votes by {quoted(sorted(lost))}, who would "
                f"not be read. Name every assessor in {ACROSS['assessor']}."
            )
        return table, replace(schema, rounds=rounds)

    def _alike(self, sheets: list[Table]) -> tuple[list[Table], set[str]]:
        """If any round is wide, all made so; and the assessors of those that were long."""
        roles = self.roles["assessor"], self.roles["grade"]
        long = [s for s in sheets if all(role.candidates(list(s.columns)) for role in roles)]
        if self.across != "assessor" or not any(
            self._is_wide(list(sheet.columns)) for sheet in sheets if sheet not in long
        ):
            return sheets, set()
        wide = {sheet: widened(sheet, *(role.require(sheet) for role in roles)) for sheet in long}
        people = {name for sheet in long for name in sheet[roles[0].require(sheet)].texts if name}
        return [wide.get(sheet, sheet) for sheet in sheets], people

    def _schema(self, table: Table, chosen: Selection) -> tuple[Table, VoteSchema]:
        found = self._columns(table)
        labels = {role: found.pop(role) for role in self.roles if role in found}
        panel = labels.get("panel")
        if panel and not self.roles["panel"].given and not table[panel].filled.any():
            del labels["panel"]
        told = describe_columns(labels)[:-1]
        if grades := list(found.values()):
            return table, VoteSchema(labels, grades, f"{told}; grades in {quoted(grades, 12)}.")
        rows = table[labels[self._down.name]].texts
        dropped = [name for name in chosen.drop if name in table.columns and name not in rows]
        grades = self._series(table, {*labels.values(), *dropped}, chosen.log)
        if dropped:
            chosen.log.left_out.append(f"Dropped the columns {quoted(dropped)}.")
        told += f"; a column for each {self.across}: {quoted(grades, 12)}."
        if self.across == "assessor":
            return table, VoteSchema(labels, grades, told, dropped)
        items = [match for name in grades if (match := _GRID.fullmatch(name))]
        grid = len(items) == len(grades) and len({match[1] for match in items}) == 1
        table = table.melt(grades, [match[2] for match in items] if grid else grades)
        return table, VoteSchema({"proposal": HEADER, **labels}, [CELL], told, dropped)

    def _is_wide(self, names: list[str]) -> bool:
        if self.patterns or self._names_long_columns:
            return bool(self.patterns)
        return not self.roles["assessor"].candidates(names) and bool(numbered_assessors(names))

    def _holds_votes(self, names: list[str]) -> bool:
        """Generous, so that a panel's sheet with a slip in its header is refused, not skipped."""
        if self.patterns:
            labels = self._down.candidates(names)
            matched, _ = members(self.patterns, [name for name in names if name not in labels])
            return len(matched) + bool(labels) > 1
        long = Wanted([self.roles[role] for role in (*ACROSS, "grade")], self.criteria)
        return long(names) > 1 or self._is_wide(names)

    def _columns(self, table: Table) -> dict[str, str]:
        """The columns of the labels and, in a long table, of the grades under numbered keys."""
        names, roles = list(table.columns), self.roles
        if self._is_wide(names):
            return find_columns(table, [self._down, roles["panel"]], [self._down.name])
        for name, across in ACROSS.items():
            if not roles[name].candidates(names):
                roles[name].require(table, hint=f" If each {name} has a column, use {across}.")
        named = [role for role in roles.values() if role.name != "grade" or role.given]
        found = find_columns(table, named, list(ACROSS))
        found.pop("grade", None)
        sought = [Role("criteria", name) for name in self.criteria] or [roles["grade"]]
        grades = [role.require(table, found.values()) for role in sought]
        if len({*grades, *found.values()}) < len(grades) + len(found):
            raise InputError(f"{option('criteria')} must name columns that have no other role.")
        return found | {f"grade {position}": name for position, name in enumerate(grades)}

    def _series(self, table: Table, taken: Collection[str], log: Log) -> list[str]:
        """The grade columns of a wide sheet: those asked for, or else a numbered series."""
        free = [n for n, cells in table.columns.items() if n not in taken and cells.filled.any()]
        if self.patterns:
            found = series_columns(table, f"{self.across}_columns", self.patterns, taken, log)
        elif not (found := numbered_assessors([n for n in table.columns if n not in taken])):
            raise InputError(f"{table.source}: name the grade columns with {ACROSS['assessor']}.")
        if others := [name for name in free if name not in found]:
            log.left_out.append(f"Columns not read as {self.across}s: {quoted(others, 30)}.")
        grades = {text for name in found for text in table[name].texts}
        top = max((value for value in map(any_number, grades) if value > 0), default=0)
        for name in () if self.patterns else others:  # a Chair may sit beside the series
            texts = [text for text in table.columns[name].texts if not is_missing(text)]
            alike = sum(text in grades or 0 < any_number(text) <= 1.5 * top for text in texts)
            if not describes_row(name) and 2 * alike > len(texts):
                raise InputError(
                    f"{table.source}: column {quote(name)} may hold grades, like "
                    f"{quoted(found, 3)}. Say which are assessors with {ACROSS['assessor']}."
                )
        return found

    def _combine(self, sheets: list[Table], rounds: bool, log: Log) -> Table:
        """Stack the sheets. A workbook's are panels, unless they are rounds or name the panel."""
        files = dict.fromkeys(sheet.file for sheet in sheets)
        file = listing(files)
        names = quoted(
            [sheet.source if len(files) > 1 else sheet.sheets[0] for sheet in sheets], 30
        )
        choose = f"Choose the sheets of votes with {option('sheet')}."
        try:
            roles = [(sheet, self._columns(sheet)) for sheet in sheets]
        except InputError as error:
            raise InputError(f"{error} Or does that sheet hold no votes? {choose}") from None
        if len({"grade 0" in found for _, found in roles}) > 1:
            raise InputError(
                f"{file}: of the sheets {names}, some have a row for each vote and some a column "
                f"for each assessor. {choose}"
            )
        spelling = {role: name for _, found in reversed(roles) for role, name in found.items()}
        panels = panel_sheets(sheets, ["panel" in found for _, found in roles], rounds)
        by_sheet = panels and "panel" not in spelling
        people = ("assessor" in found and len(own[found["assessor"]].texts) for own, found in roles)
        if by_sheet and set(people) == {1}:
            raise InputError(
                f"{file} has a sheet for each assessor, but sheets are read as panels. Put all "
                f"the votes on one sheet, or read the sheets together with {option('rounds')}."
            )
        if panels:
            spelling.setdefault("panel", "panel")
            log.notes.append(
                f"The sheets {names} were read {'as panels' if by_sheet else 'together'}."
            )
        else:
            each = file if len(files) == len(sheets) else names
            log.notes.append(
                f"{each} were read as rounds of one call: a label means the same in each."
            )
        return Table.stack([_respelt(*each, spelling) for each in roles])


def _respelt(sheet: Table, found: dict[str, str], spelling: dict[str, str]) -> Table:
    """A sheet with its roles' columns named as on the other sheets, a panel column included."""
    renamed = {spelling[role]: sheet[name] for role, name in found.items()}
    if "panel" in spelling:
        renamed.setdefault(spelling["panel"], TextColumn.of_values(sheet.sheets * len(sheet)))
    others = sheet.without(list(found.values())).columns
    return replace(sheet, columns=renamed | others | renamed)
