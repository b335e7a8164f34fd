"""The rule that flagged or shortlisted a unit, or did not."""

from collections.abc import Container

from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.measures import MeasureGrounds
from ermodel.results.explanations.sheet import Section
from ermodel.results.explanations.words import Order, standing
from ermodel.storage.draws import Entry
from ermodel.text.wording import percent

MARKS = {"flags": "flagged", "shortlist": "shortlisted"}
ENDS = {"top": "best", "bottom": "worst"}


class Screened:
    """The units of one record. Those `by_size` would have no flag under a constant centre."""

    def __init__(
        self, record: Entry, grounds: Grounds | None, by_size: Container[str] | None
    ) -> None:
        self.record, self.terms, self.grounds = record, record["terms"], grounds
        self.mark, self.noun, self.by_size = MARKS[record["kind"]], record["noun"], by_size
        self._order = Order(record["units"], "er")
        self._by_effect = Order(
            record["units"], "effect", -1 if self.terms.get("end") == "top" else 1
        )
        self.alike = grounds and grounds.fit._why_all_alike()
        self.side = next((own for own in ("worse", "better") if f"{own}_than" in self.terms), None)

    def verdict(self, unit: Entry) -> str:
        if unit[self.mark]:
            return f"{self.mark.capitalize()} as {self._likely(unit)} {self._event}."
        return f"Not {self.mark}{', but too close to call' * unit['borderline']}."

    def sections(self, unit: Entry) -> list[Section]:
        stands = standing(unit, self._order, self.noun)
        rule = self._by_count(unit) if self.terms["threshold"] is None else self._by_chance(unit)
        told = [rule]
        if unit.get("flagged") and unit["name"] in (self.by_size or ()):
            told.append(
                f"This flag rests on how other {self.noun}s of its size did. If size were "
                "ignored, it would not be flagged."
            )
        if unit.get("flagged"):
            told.append("A flag is a reason to look closer. The figures do not show a cause.")
        return [Section("Where it stands", [stands]), Section("The rule that decided", told)]

    def _likely(self, unit: Entry) -> str:
        if self.terms["threshold"] is None:
            return "estimated to be"
        return "probably" if self._chance(unit) > 0.5 else "possibly"

    @property
    def _event(self) -> str:
        if self.side is None:
            return f"among the {ENDS[self.terms['end']]} {self.terms['count']:,}"
        target, measured = self.terms[f"{self.side}_than"], self.grounds
        figure = f"{self.record['benchmark']:,.6g}"
        if isinstance(measured, MeasureGrounds):
            figure = measured.of_value(self.record["benchmark"])
        elif target == "average":
            return f"{self.side} than the average"
        return (
            f"{self.side} than the {'average' if target == 'average' else 'benchmark'} of {figure}"
        )

    def _chance(self, unit: Entry) -> float:
        return float(unit[f"p_{self.side or self.terms['end']}"])

    def _by_chance(self, unit: Entry) -> str:
        chance, threshold = self._chance(unit), self.terms["threshold"]
        shown = percent(chance)
        if shown == percent(threshold) and chance != threshold:
            shown = f"just {'over' if chance > threshold else 'under'} {shown}"
        rule = (
            f"A {self.noun} is {self.mark} when its chance of truly being {self._event} is above "
            f"{100 * threshold:g}%. For this one it is {shown}"
        )
        if unit[self.mark] or not (unit["borderline"] or chance > threshold):
            return f"{rule}, so it is {'' if unit[self.mark] else 'not '}{self.mark}."
        return f"{rule}. {self._held_back(unit)}"

    def _by_count(self, unit: Entry) -> str:
        count = self.terms["count"]
        rule = f"The {self.noun}s whose estimates are {self._event} are flagged, however unsure."
        chance = f"Its chance of truly being there is {percent(self._chance(unit))}."
        if unit[self.mark]:
            return f"{rule} This one's is. {chance}"
        first, last = self._by_effect.span(unit)
        if unit["borderline"] or first <= count:
            return f"{rule} {self._held_back(unit, ties=last > count)} {chance}"
        return f"{rule} This one's is not. {chance}"

    def _held_back(self, unit: Entry, ties: bool = False) -> str:
        if unit["borderline"]:
            return f"That is too close to call, so it is marked borderline and not {self.mark}."
        if self.alike and not unit.get("spared"):
            return f"But nobody is flagged, because {self.alike}."
        if ties:
            return "This one ties with others at the edge, and a tie is never broken."
        return f"It is still not flagged, because {self._spared(unit)}."

    def _spared(self, unit: Entry) -> str:
        side = self.side or ("better" if self.terms["end"] == "top" else "worse")
        against = "that value" if self.side else "the average"
        own = f"its own result is no {side} than {against}, or is so by one event at most"
        size = f"that chance rests on how other {self.noun}s of its size did"
        if self.side is None or (self.grounds and not self.grounds.fit.depends_on_size):
            return own
        if self.by_size is None:
            return f"{size}, or because {own}"
        return size if unit["name"] in self.by_size else own
