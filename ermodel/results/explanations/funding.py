"""The rule that decided a proposal, and what the draw made of it."""

from ermodel.results.explanations.line import Line, before
from ermodel.results.explanations.sheet import Section
from ermodel.results.explanations.words import between, ordinal, standing
from ermodel.storage.draws import Entry
from ermodel.text.wording import counted, money, panel_name, percent

POLICIES = {
    "at_most": "The funder limits how many awards, or how much money, may go to one group.",
    "at_least": "The funder keeps some awards, or some money, for certain groups.",
    "priority": "The funder lets certain proposals go first in the lottery.",
    "max_lottery": "The funder limits the size of the lottery, which keeps those nearest the line.",
    "budget": "It also matters how much money the funder's policy leaves for the lottery.",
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
        within = f" in {panel_name(panel)}" if panel else ""
        told = [standing(self.unit, line.order, self.noun, within)]
        if line.by_average:
            told.append(
                f"By the plain average alone it would be {line.by_average.place(self.unit)}."
            )
        return told

    def _offer(self) -> str:
        line, paid = self.line, self.line.entry["prefunded"]
        if not line.budgeted:
            earlier = f", after {len(paid):,} given beforehand" * bool(paid)
            return f"The funder had {counted(line.offered, 'place')} to give{earlier}."
        budget = money(line.offered)
        fits = f" Taken best first, the money reaches {counted(line.places, self.noun)}."
        return (
            f"There was a budget of {budget}{' after earlier awards' * bool(paid)}, and this "
            f"{self.noun} costs {money(self.unit['cost'])}.{fits * bool(line.places)}"
        )

    def _nothing_fits(self) -> list[str]:
        if not self.line.budgeted:
            return []
        if self.group == "rejected" and self.line.order.span(self.unit) == (1, 1):
            return ["That does not pay for it, although it comes first."]
        if self.group == "rejected":
            return [
                f"That does not pay for those who come first, and no {self.noun} may pass them."
            ]
        return [f"That does not pay for all who tie for first, and this {self.noun} is among them."]

    def _range(self) -> list[str]:
        line, width = self.line, f"{100 * self.line.terms['interval']:g}%"
        what = "ranks" if line.on_ranks else "values"
        rule = f"The rule takes the middle {width} of the {what} that this {self.noun} could have."
        if (ends := line.ranges.get(self.unit["name"])) is None:
            return [rule]
        if line.on_ranks or line.grounds is None:
            return [rule, f"That range is {'just ' * (ends[0] == ends[1])}{between(*ends)}."]
        best, worst = (line.grounds.of_effect(-end) for end in ends)
        return [rule, f"That range is from {best} at best to {worst} at worst."]

    def _interval(self) -> list[str]:
        line, grounds = self.line, self.line.grounds
        assert line.position is not None
        told = [
            f"The funding line is set by the {ordinal(line.places)} {self.noun}, the last that fits"
        ]
        if grounds:
            told[0] += f", whose {grounds.quantity} is about {grounds.of_effect(line.last_effect)}"
        told[0] += "."
        if line.on_ranks:
            # Rounded to a whole rank, the line would seem to touch ranges that it misses.
            closer = (round(line.position, decimals) for decimals in range(1, 7))
            rank = next((own for own in closer if own % 1), line.position)
            told.append(
                "That one's true rank is unsure too, so the line is drawn at the average of the "
                f"ranks that it could have: {rank:,.10g}."
            )
        return [" ".join(told), " ".join([*self._range(), self._side(line.position)])]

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
            room = "there is room for it without passing over any close rival"
            if self.line.budgeted:
                room = "the money covers it and every close rival that could be paid at all"
            return f"The range is not wholly on the better side. But {room}, so {so}."
        so = "the rule alone would leave it to a lottery" if policy else "a lottery decides"
        if not before(self.unit, "chance"):
            so = "the rule alone would not fund it" if policy else "it cannot be funded outright"
        if self.unit["borderline"]:
            return f"It is too close to call, even at the limit of the calculation, so {so}."
        if best <= line <= worst:
            return (
                "The range reaches the line. The evidence cannot say with confidence which side "
                f"it belongs on, so {so}."
            )
        if self.line.budgeted and best > line:
            return f"It is behind the line, but ties for the money that is left, so {so}."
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
        line, grounds = self.line, self.line.grounds
        if not (line.by_average and line.places and grounds) or line.terms["rule"] == "probability":
            return []
        (first, last), funded = line.order.span(self.unit), self.group == "funded"
        if line.wins_by_average(self.unit) in (None, funded) or self.unit["group"] != self.group:
            return []
        raw, estimate = grounds.figure(self.unit["raw"]), grounds.of_effect(self.unit["effect"])
        verdict = ", which is not sure enough for an outright award" * (self.group == "lottery")
        sure = percent(self.unit["p_top"])
        chance = f"its chance of truly being among the best {line.places:,} is {sure}"
        if self.group == "lottery" and last <= line.places:
            return [
                f"Its plain average of {raw} would have won a place, and so would its place in "
                f"the order. But its votes leave its rank unsure: {chance}{verdict}."
            ]
        if first > line.places if funded else last <= line.places:
            return []  # its place in the order says the same, so the allowances are not the cause
        return [
            f"Its plain average of {raw} would {'not ' * funded}have won a place. But an average "
            f"depends on who voted, and on how many. With that allowed for, its "
            f"{grounds.quantity} is {estimate}, and {chance}{verdict}."
        ]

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
        elif line.drawn_places < line.left - 0.05:
            filled = f"{round(line.drawn_places, 1):,g}"
            told[0] += f" Under the funder's limits, a draw fills only {filled} on average."
        if unit["chance"] == 1:
            told[0] += " There is enough for this one, whatever the order."
        return told + (self._draw(self.drawn) if self.drawn else [])

    def _draw(self, drawn: Entry) -> list[str]:
        result = "It won."
        if drawn["outcome"] != "won":
            place = ordinal(drawn["in_reserve"])
            # A policy has a say in the order, and so have the unequal chances of the other rules.
            blind = self.line.terms["rule"] == "interval" and "walk" not in self.line.entry
            result = (
                f"It did not win, and is {place} on the reserve list, which is the order in which "
                f"any award that falls free is offered.{' The draw was pure chance.' * blind}"
            )
        moved = f" The policy acted in the draw: {drawn['moved']}" if drawn["moved"] else ""
        return [
            f"The lottery was drawn with the public seed “{drawn['seed']}”. {result}{moved}",
            f"Anyone can check its ticket from that seed and the record: {drawn['ticket']}",
        ]
