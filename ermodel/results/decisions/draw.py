"""The outcome of a lottery."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.results.anonymity import Twins, anonymous
from ermodel.results.decisions.base import Decision
from ermodel.results.explanations.explained import Explained
from ermodel.results.explanations.explainer import NO_FIT, UNCONVERGED, Explainer
from ermodel.results.folder import write_tables
from ermodel.results.portfolio import Portfolio
from ermodel.results.record import recorded_table
from ermodel.results.standings import Boundary, Standings
from ermodel.results.table import info_title
from ermodel.results.workbook import Workbook
from ermodel.storage import folder as names
from ermodel.storage import formats
from ermodel.storage.draws import Entry
from ermodel.storage.fits import is_anonymous, is_anonymous_report
from ermodel.storage.records import Record, read_record
from ermodel.storage.staging import Location, located
from ermodel.tables import Votes
from ermodel.tables.people import People
from ermodel.text.notes import Note
from ermodel.text.wording import money, named, panel_name


@dataclass(frozen=True, eq=False, repr=False)
class Draw(Explained):
    """The winners and the reserve list. `decision` is None for a draw made from a folder."""

    record: Record
    decision_record: Record
    decision: Decision | None = None
    _data: Any = None  # without a decision: the data of the folder's fit, for the `info` columns
    _ranking: Any = None  # and that fit, for the explanations
    earlier_report: str | None = None  # beside this one's, in a results folder

    title = "Outcome of the lottery"

    @property
    def public_seed(self) -> str:
        return str(self._drawn["public_seed"])

    @property
    def winners(self) -> list[str]:
        """Those who won in the lottery. The funded group needed none, and is not among them."""
        return [name for line in self._drawn["lines"] for name in line["winners"]]

    @property
    def reserve(self) -> list[str]:
        """The rest of the lottery group, first in line first; panel after panel if need be."""
        return [name for line in self._drawn["lines"] for name in line["reserve"]]

    @property
    def unspent(self) -> float | None:
        """The money left over, or None without a budget."""
        left = [line["unspent"] for line in self._drawn["lines"] if line["unspent"] is not None]
        return sum(left) if left else None

    @property
    def background(self) -> list[str]:
        return [
            f"SHA-256 of the decision record: {self.decision_record.sha256}",
            f"Public seed: {self.public_seed}",
        ]

    @property
    def notes(self) -> list[Note]:
        decision, sentences = self.decision_record.content, []
        for line, drawn in zip(decision["lines"], self._drawn["lines"], strict=True):
            panel = f"{panel_name(line['panel'])}: " if line["panel"] else ""
            sentences += [panel + sentence for sentence in _line_sentences(line, drawn)]
        sentences += named("Not ranked, for lack of data", decision["not_ranked"])
        lacking = [Note(NO_FIT, "doubt")] * (self.data is None)
        return [
            *map(Note, sentences),
            *lacking,
            *(Note(line, "unconverged") for line in self.warnings),
        ]

    @property
    def warnings(self) -> list[str]:
        return [] if self.decision_record.content["converged"] else [UNCONVERGED]

    @property
    def data(self) -> Any:
        """The validated table; None for a draw from a folder that lacks its fit."""
        return self._data if self.decision is None else self.decision.ranking.data

    @property
    def shared_columns(self) -> list[str]:
        """The columns for which the report has a portfolio."""
        return self._portfolio.shared_columns

    def portfolio(self, by: str) -> pd.DataFrame:
        """How many applied and were funded, for each value of a column of `info`, or each panel.

        >>> drawn.portfolio("institution")
        """
        return self._portfolio.by(by)

    def standings(self) -> list[Standings]:
        table, found = self.table.query("outcome != 'ineligible'"), []
        decided = self.decision.standings() if self.decision is not None else []
        for number, line in enumerate(self.decision_record.content["lines"]):
            part = table[table["panel"] == line["panel"]] if line["panel"] else table
            groups = part["outcome"].to_numpy(dtype=str)
            awards = int(np.isin(groups, ["funded", "won"]).sum())
            own = Standings(part, groups, panel=line["panel"], focus=awards)
            own = replace(own, boundaries=self._boundaries(line))
            own = replace(decided[number], groups=groups) if decided else own
            found.append(replace(own, draw_order=part["draw_order"].fillna(0).tolist()))
        return found

    def _boundaries(self, line: Entry) -> dict[str, Boundary]:
        """The funding line, if the intervals that were held against it are those of the record."""
        terms = self.decision_record.content["terms"]
        usual = (terms["rule"], terms["on"], terms["interval"]) == ("interval", "rank", 0.5)
        return {"rank": Boundary(line["line"], "funding line")} if usual and line["line"] else {}

    def write(self, folder: Location, *, anonymise: bool = False) -> None:
        """Add the draw to its decision's results folder, which is written first if need be.

        The folder's report becomes that of the outcome, and the earlier one is kept beside it.
        A folder that was written with `anonymise` stays anonymous.
        """
        into = located(folder)
        if self.decision is not None and not names.holds_record(into):
            self.decision.write(into, anonymise=anonymise)
        if read_record(into / names.DECISION, formats.DECISION) != self.decision_record:
            raise InputError(f"{into} holds another decision than the one that was drawn.")
        private = self.data is not None and is_anonymous(into)
        shown = anonymous(self) if private or anonymise else self
        if shown is not self and not private:
            raise InputError(f"{into} names assessors already. Name a new folder to anonymise.")
        with names.adding_draw(into, self.record.data) as new:
            book = Workbook(shown, shown.data, self.decision_record.content)
            write_tables(book, new / names.OUTCOME, new / names.OUTCOME_WORKBOOK, [])
            report = names.decision_report(into, self.record.sha256)
            nameless = private or (report is not None and is_anonymous_report(report))
            self._in_folder(report).report(new / names.REPORT, nameless)

    def _in_folder(self, report: Path | None) -> "Draw":
        """From the records, since only those are sure to be what was published."""
        data = None if self._fit is None else self._fit.data
        earlier = names.EARLIER_REPORT if report else None
        return Draw(self.record, self.decision_record, None, data, self._fit, earlier)

    @property
    def _fit(self) -> Any:
        return self._ranking if self.decision is None else self.decision.ranking

    def _twin(self, twins: Twins) -> "Draw":
        if self.decision is not None:
            twin = twins.of(self.decision)
            return self if twin is self.decision else replace(self, decision=twin)
        if not isinstance(self._data, Votes):
            return self
        nameless = dict.fromkeys(self._data.assessors, "")
        return replace(self, _data=People(self._data).anonymous(nameless))

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.decision_record, self._fit, self.record)

    @cached_property
    def _portfolio(self) -> Portfolio:
        return Portfolio(self.decision_record.content, self._drawn, self.data)

    @cached_property
    def _drawn(self) -> dict[str, Any]:
        return self.record.content

    @cached_property
    def _before(self) -> pd.DataFrame:
        """The decision's table, whose rows are those of the records."""
        if self.decision is not None:
            return self.decision.table
        return recorded_table(self.decision_record.content, self._data)

    @cached_property
    def _table(self) -> pd.DataFrame:
        text = pd.StringDtype(na_value=np.nan)  # pandas 2 takes "str" to mean that None is "None"
        kinds: dict[str, Any] = {"outcome": text, "draw_order": "Int64", "ticket": text}
        drawn = pd.DataFrame(self._drawn["units"])[list(kinds)].astype(kinds)
        titles = {name: info_title(name, [*kinds, *self._before]) for name in kinds}
        before = self._before.rename(columns=titles)
        cut = list(before.columns).index("borderline") + 1
        return pd.concat([before.iloc[:, :cut], drawn, before.iloc[:, cut:]], axis=1)


def _line_sentences(line: dict[str, Any], drawn: dict[str, Any]) -> list[str]:
    return [
        *(named("Winners of the lottery", drawn["winners"]) or ["Nobody was drawn."]),
        *named("Reserve list, in order", drawn["reserve"]),
        *(f"{own['reason'][:-1]}: {own['name']}." for own in drawn.get("moved", ())),
        *([] if drawn["unspent"] is None else [f"Unspent: {money(drawn['unspent'])}."]),
        *named("Prefunded", [unit["name"] for unit in line["prefunded"]]),
        *named("Withdrawn", line["withdrawn"]),
    ]
