"""The rule that decided a proposal, and what the draw made of it."""

from ermodel.results.explanations.line import Line, before
from ermodel.results.explanations.sheet import Section
from ermodel.results.explanations.votes import VoteGrounds
from ermodel.results.explanations.words import between, ordinal, standing
from ermodel.storage.draws import Entry
from ermodel.text.wording import counted, money, panel_name, percent

POLICIES = {
    "at_most": "The funder limits how many awards, or how much money, may go to one group.",
    "at_least": "The funder keeps some awards, or some money, for certain groups.",
    "priority": "The funder lets certain proposals go first in the lottery.",
    "max_lottery": "The funder limits the size of the lottery, which keeps those nearest the line.",
    "budget": "The funder's policy also changes how much money is left for the lottery.",
}


class Case:
    """One proposal at its line. `drawn` is its entry in the draw record, once there is one."""

    def __init__(self, unit: Entry, line: Line, noun: str, drawn: Entry | None) -> None:
        self.unit, self.line, self.noun, self.drawn = unit, line, noun, drawn
        self.group = before(unit, "group")

    def verdict(self) -> str:
        group, chance = self.unit["group"], self.unit["chance"]
        if group != "lottery":
            return "Funded." if group == "funded" else "Not funded."
        if self.drawn and self.drawn["outcome"] == "won":
            return "Funded: it won in the lottery."
        if self.drawn:
            return f"Not funded: it is {ordinal(self.drawn['in_reserve'])} on the reserve list."
        if chance == 0:
            return "Not funded: it goes on the reserve list."
        return f"In the lottery, where its chance of funding is {percent(chance, certain=True)}."

    def sections(self) -> list[Section]:
        rule = {"interval": self._interval, "merit": self._merit, "probability": self._probability}
        told = rule[self.line.terms["rule"]]() if self.line.places else self._nothing_fits()
        found = [
            Section("Where it stands", [" ".join(self._standing())]),
            Section("The rule that decided", [self._offer(), *told, *self._against_average()]),
            Section("The funder's policy", self._policy()),
            Section("The lottery", self._lottery()),
        ]
        return [own for own in found if own.sentences]

    def _standing(self) -> list[str]:
        line, panel = self.line, self.line.entry["panel"]
        within = f" that compete in {panel_name(panel)}" if panel else ""
        told = [standing(self.unit, len(line.units), self.noun, within)]
        if by_average := self._by_average():
            first, last = by_average
            rank = f"come {ordinal(first)}" if first == last else f"share {ordinal(first)} place"
            others = f" with {counted(last - first, 'other')}" * (last > first)
            told.append(f"By the plain average alone it would {rank}{others}.")
        return told

    def _by_average(self) -> tuple[int, int] | None:
        if not isinstance(grounds := self.line.grounds, VoteGrounds):
            return None
        return self.line.by_average(self.unit, 1 if grounds.votes.scale.best == "high" else -1)

    def _offer(self) -> str:
        line, entry = self.line, self.line.entry
        paid = entry["prefunded"]
        if not line.budgeted:
            earlier = f", after {len(paid):,} given beforehand" * bool(paid)
            return f"The funder had {counted(line.places, 'place')} to give{earlier}."
        budget = money(entry["budget"] - sum(own["cost"] for own in paid))
        fits = f" Taken best first, the money reaches {counted(line.places, self.noun)}."
        return (
            f"There was a budget of {budget}{' after earlier awards' * bool(paid)}, and this "
            f"{self.noun} costs {money(self.unit['cost'])}.{fits * bool(line.places)}"
        )

    def _nothing_fits(self) -> list[str]:
        if not self.line.budgeted:
            return []
        if self.group == "rejected":
            return [
                f"That does not pay for those who come first, and no {self.noun} may pass them."
            ]
        return [f"That does not pay for all who tie for first, and this {self.noun} is among them."]

    def _range(self) -> list[str]:
        line, width = self.line, f"{100 * self.line.terms['interval']:g}%"
        what = "ranks" if line.on_ranks else "values"
        rule = f"The rule looks at the middle {width} of the {what} that it could truly have."
        if (ends := line.ranges.get(self.unit["name"])) is None:
            return [rule]
        if line.on_ranks or line.grounds is None:
            return [rule, f"That range is {between(*ends)}."]
        best, worst = (line.grounds.of_effect(-end) for end in ends)
        return [rule, f"That range is from {best} at best to {worst} at worst."]

    def _interval(self) -> list[str]:
        line, grounds = self.line, self.line.grounds
        assert line.position is not None
        where = (
            f"The funding line is drawn where the last {self.noun} that fits is thought to stand"
        )
        value = grounds and f"{grounds.quantity} is about {grounds.of_effect(line.last_effect)}"
        if line.on_ranks:
            # One decimal, unless that would put the line on a whole rank which it is not on.
            rank = round(line.position, 1 if round(line.position, 1) % 1 else 3)
            where += f": at rank {rank:,g}" + (f", where the {value}" if value else "")
        elif value:
            where += f": where the {value}"
        return [" ".join([f"{where}.", *self._range()]), self._side(line.position)]

    def _side(self, line: float) -> str:
        best, worst = self.line.ranges.get(self.unit["name"], (line, line))
        policy = self.unit["group"] != self.group
        if self.group == "rejected":
            so = "the rule alone would not fund it" if policy else "it is not funded"
            return f"The whole range is on the worse side of the line, so {so}."
        if self.group == "funded":
            so = "the rule alone would fund it" if policy else "it is funded"
            if worst < line:
                return f"The whole range is on the better side of the line, so {so}."
            return (
                "There was room for it along with every other that is not clearly behind the "
                f"line, so {so} with no lottery."
            )
        so = "the rule alone would leave it to a lottery" if policy else "a lottery decides"
        if not (policy or self.unit["chance"]):
            so = "it cannot be funded outright"
        if self.unit["borderline"] and not best <= line <= worst:
            return f"It is too close to call, even at the limit of the calculation, so {so}."
        if best <= line <= worst:
            return (
                "The range reaches the line. The evidence cannot say with confidence which side "
                f"it belongs on, so {so}."
            )
        return f"It cannot be told apart from those at the line, and not all of them fit, so {so}."

    def _merit(self) -> list[str]:
        name, told = self.unit["name"], self._range()
        told.append(f"One {self.noun} is clearly better than another if its whole range is better.")
        if name in self.line.ranges:
            ahead, behind = self.line.clearly_apart(name)
            told.append(f"Clearly better than this one: {ahead:,}. Clearly worse: {behind:,}.")
        rule = (
            f"No {self.noun} gets a chance while a clearly better one could lose. Within that, the "
            "chances are set to fund as many of the truly best as can be guaranteed."
        )
        return [" ".join(told), f"{rule} {self._given()}"]

    def _probability(self) -> list[str]:
        return [
            f"Each {self.noun} is given its chance of truly being among the best "
            f"{self.line.places:,} as its chance of funding. {self._given()}"
        ]

    def _given(self) -> str:
        certain = {"funded": "a place for certain", "rejected": "no chance"}
        chance = certain.get(self.group) or f"a chance of {percent(before(self.unit, 'chance'))}"
        unsure = " The calculation could not settle that exactly." * self.unit["borderline"]
        return f"That gave this one {chance}.{unsure}"

    def _against_average(self) -> list[str]:
        """The two outcomes that an applicant who knows the averages does not expect."""
        if not ((by_average := self._by_average()) and (places := self.line.places)):
            return []
        (first, last), sure = by_average, percent(self.unit["p_top"])
        chance = f"its chance of truly being among the best {places:,} is {sure}."
        if last <= places and self.group != "funded":
            return [
                "Its plain average alone would have won a place. But an average depends on who "
                f"happened to vote. With that allowed for, {chance}"
            ]
        if first > places and self.group == "funded":
            return [
                "Its plain average alone would not have won a place. But an average depends on "
                f"who happened to vote. With that allowed for, {chance}"
            ]
        return []

    def _policy(self) -> list[str]:
        unit = self.unit
        if not unit.get("reason"):
            return []
        told = [POLICIES[unit["decided_by"]], f"For this {self.noun}: {unit['reason']}"]
        if self.drawn and unit["group"] == "lottery":
            told[1] = f"Before the draw, that meant: {unit['reason']}"
        if unit["chance"] != unit["chance_before"]:
            old, new = (percent(unit[own], certain=True) for own in ("chance_before", "chance"))
            told.append(f"That changed its chance of funding from {old} to {new}.")
        return [" ".join(told)]

    def _lottery(self) -> list[str]:
        line, unit = self.line, self.unit
        if unit["group"] != "lottery":
            return []
        if unit["chance"] == 0:
            return [
                f"After the outright awards, {money(line.left)} was left, which is less than it "
                "costs. So no draw can fund it, and it is put at the end of the reserve list."
            ]
        prize = money(line.left) if line.budgeted else counted(line.left, "place")
        tense, chance = "was" if self.drawn else "is", percent(unit["chance"], certain=True)
        told = [
            f"After the outright awards, that left {prize} for a lottery among "
            f"{counted(line.entrants, self.noun)}. Its chance {tense} {chance}."
        ]
        if line.budgeted:
            told[0] += " Money is paid out in the order drawn, so the chance depends on the cost."
        return told + (self._draw(self.drawn) if self.drawn else [])

    def _draw(self, drawn: Entry) -> list[str]:
        result = "It won."
        if drawn["outcome"] != "won":
            place = ordinal(drawn["in_reserve"])
            result = (
                f"It did not win, and is {place} on the reserve list, which is the order in which "
                "any award that falls free is offered. That says nothing about its quality."
            )
        moved = f" The policy acted in the draw: {drawn['moved']}" if drawn["moved"] else ""
        return [
            f"The lottery was drawn with the public seed “{drawn['seed']}”. {result}{moved}",
            f"Anyone can check its ticket from that seed and the record: {drawn['ticket']}",
        ]
