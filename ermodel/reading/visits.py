"""Which rows of a survey make one visit: a visit may have a row for each species or detection."""

from dataclasses import dataclass, replace

import numpy as np

from ermodel.errors import InputError
from ermodel.reading.cells import Cells
from ermodel.reading.log import ask
from ermodel.reading.roles import Role, key, words_of
from ermodel.reading.selection import Selection
from ermodel.reading.sources import Table
from ermodel.text.wording import counted, option, quote, quoted

_WHEN = {"visit", "date", "year", "month", "week", "day", "round", "occasion", "season", "survey"}


def _is_time(name: str) -> bool:
    return not _WHEN.isdisjoint(words_of(name))


def _is_kind(table: Table, name: str, visit: list[str]) -> bool:
    """Whether a column says what was counted, and not which visit a row belongs to."""
    return key(name) in ("species", "taxon") or table.varies(name, visit)


@dataclass(frozen=True)
class VisitColumns:
    """The columns that say where and when a row was counted."""

    site: str
    when: list[str]
    others: list[str]  # those with no role, which might say when under an unknown name

    @classmethod
    def infer(cls, table: Table, site: str, named: list[str], used: list[str]) -> "VisitColumns":
        """From the `visit` option, or else from the names of the free columns."""
        taken = {*map(key, [site, *used]), "effort"}
        free = [name for name in table.columns if key(name) not in taken]
        when = [Role("visit", name).require(table) for name in named]
        guessed = list(filter(_is_time, free))
        return cls(site, when or guessed, [] if when else free)

    def of(self, whole: str | None) -> list[str]:
        """The columns that the rows of a 'site' or of a 'visit' have in common."""
        if whole == "visit" and self.others and not self.when:
            raise InputError(
                f"Name the columns that tell a site's visits apart with {option('visit')}, among "
                f"{quoted(self.others)}. If each site had one, set {option('effort_per')} site."
            )
        return {"site": [self.site], "visit": [self.site, *self.when]}.get(str(whole), [])

    def rows(
        self, table: Table, counts: list[str], absent: str | None, selection: Selection
    ) -> Table:
        """The chosen rows. Where absent is zero, other species' rows stay too, counting 0."""
        site, known = self.site, [self.site, *self.when]
        column = {name: Role("where", name).require(table) for name in selection.where}
        species = [n for n in column if _is_kind(table, column[n], known) and not _is_time(n)]
        if absent == "skip" or not species:
            return selection.rows(table, {"site": site})
        rest = {name: values for name, values in selection.where.items() if name not in species}
        table = replace(selection, where=rest).rows(table, {"site": site})
        chosen = np.all([selection.meets(table, name) for name in species], axis=0)
        if absent == "zero":
            selection.log.notes.append(f"Rows with another {quoted(species)} were counted as 0.")
            zeros = {n: table[n].put(~chosen & ~Cells(table, [n]).missing, "0") for n in counts}
            return replace(table, columns=table.columns | zeros)
        for columns in (known, [*known, *self.others]):
            visit = table.groups(columns)
            lost = np.bincount(visit, chosen)[visit] == 0
            if lost.any() and any(_is_kind(table, column[name], columns) for name in species):
                ask(
                    f"{table.source}: {option('where')} leaves no row for "
                    f"{counted(len(set(visit[lost])), 'visit')}, at "
                    f"{quoted(table[site].take(lost).texts, 5)}. Say what that means with "
                    f"{option('absent')}: zero if none were found, or skip if nobody looked."
                )
        return replace(selection, drop=[]).rows(table, {"site": site})

    def check_effort(self, table: Table, effort: str) -> None:
        """Ask about an effort that is only repeated on the rows of a site or of a visit."""
        visit = table.groups([self.site, *self.when])
        rows = np.bincount(visit)
        # With as many rows for each, every answer gives the same order.
        if np.ptp(rows) and not table.varies(effort, [self.site, *self.when]):
            most = np.flatnonzero(visit == rows.argmax())
            ask(
                f"{table.places(most)}: {quote(table[self.site][most[0]])} has the same "
                f"{quote(effort)} on each. Say whose effort that is with {option('effort_per')}: "
                "row if each row is a visit, or site or visit if the rows share it."
            )
