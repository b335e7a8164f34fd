"""The rule that flagged or shortlisted a unit, or did not."""

from collections.abc import Container
from functools import cached_property

from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.measures import MeasureGrounds
from ermodel.results.explanations.sheet import Section
from ermodel.results.explanations.words import standing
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
        self.alike = grounds and grounds.fit._why_all_alike()
        self.side = next((own for own in ("worse", "better") if f"{own}_than" in self.terms), None)

    def verdict(self, unit: Entry) -> str:
        if unit[self.mark]:
            return f"{self.mark.capitalize()} as {self._likely} {self._event}."
        return f"Not {self.mark}{', but too close to call' * unit['borderline']}."

    def sections(self, unit: Entry) -> list[Section]:
        stands = standing(unit, len(self.record["units"]), self.noun)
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

    @property
    def _likely(self) -> str:
        threshold = self.terms["threshold"]
        if threshold is None:
            return "estimated to be"
        return "probably" if threshold >= 0.5 else "possibly"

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
        count, end = self.terms["count"], self.terms["end"]
        rule = f"The {self.noun}s whose estimates are {self._event} are flagged, however unsure."
        chance = f"Its chance of truly being there is {percent(self._chance(unit))}."
        if unit[self.mark]:
            return f"{rule} This one's is. {chance}"
        if count and (unit["borderline"] or self._reaches(unit["effect"], count, end)):
            return f"{rule} {self._held_back(unit, ties=True)} {chance}"
        return f"{rule} This one's is not. {chance}"

    def _reaches(self, effect: float, count: int, end: str) -> bool:
        return (
            effect >= self._effects[-count] if end == "top" else effect <= self._effects[count - 1]
        )

    @cached_property
    def _effects(self) -> list[float]:
        return sorted(unit["effect"] for unit in self.record["units"])

    def _held_back(self, unit: Entry, ties: bool = False) -> str:
        if unit["borderline"]:
            return f"That is too close to call, so it is marked borderline and not {self.mark}."
        if self.alike and not unit.get("spared"):
            return f"But nobody is flagged, because {self.alike}."
        by_size = f"that chance rests on how other {self.noun}s of its size did, and not on its own"
        if self.side and unit["name"] in (self.by_size or ()):
            return f"It is still not flagged, because {by_size} results."
        side = self.side or ("better" if self.terms["end"] == "top" else "worse")
        against = "that" if self.side else "the average"
        tie = "it ties with others at the edge, or " * ties
        if (
            self.side
            and self.by_size is None
            and (not self.grounds or self.grounds.fit.depends_on_size)
        ):
            tie = f"{by_size} results, or because "
        return (
            f"It is still not flagged, because {tie}its own result is no {side} than {against}, or "
            "is so by one event at most."
        )
