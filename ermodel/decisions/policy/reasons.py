"""Which rule decided each proposal, and why, in words that name no other applicant."""

from collections import Counter
from dataclasses import dataclass

from ermodel.decisions.policy.applied import Applied, parts_of
from ermodel.decisions.policy.turns import LOTTERY
from ermodel.decisions.policy.walk import Cause

NOISE = 4  # errors by which a simulated chance must differ to count as changed


@dataclass(frozen=True)
class Reason:
    """`rule` is the name of an option. `direct` unless only others' fates moved the chance."""

    rule: str
    text: str = ""
    direct: bool = False
    shared: tuple[str, str] | None = None  # the text for all caps on a column, and this one's value


def reasons(applied: Applied, rule: str) -> list[Reason]:
    """A proposal that the policy left as it was has the funding rule's name, and no text."""
    old, new = applied.before.groups, applied.settled.groups
    before, after = parts_of(old), parts_of(new)
    noise = NOISE * (applied.before.chance_error + applied.settled.chance_error) + 1e-9
    passing = sum(applied.odds.causes, Counter[Cause]())

    def reason(unit: int) -> Reason:
        gain, moved = new.chance[unit] - old.chance[unit], before[unit] != after[unit]
        if moved and gain == 0:
            return Reason("budget", "Rejected, for costing more than the lottery has.", True)
        if not moved and abs(gain) <= noise:
            return Reason(rule)
        sure, up = after[unit] != LOTTERY, bool(gain > 0)
        own = Counter({c: n for c, n in applied.odds.causes[unit].items() if c.lifts == up})
        part = applied.turns.part[unit]
        if part != before[unit] and part == after[unit]:
            fate = "Funded, above" if up else "Rejected, below"
            text = f"{fate} a lottery that is limited to {applied.max_lottery}."
            return Reason("max_lottery", text, True)
        if own:
            return _by_cause(applied, _commonest(own), sure)
        if part == LOTTERY and applied.policy.priority:
            fate = (
                ("Funded" if up else "Rejected") if sure else f"Drawn {'early' if up else 'late'}"
            )
            text = f"{fate} by the lottery's priority for {applied.policy.priority.column}."
            return Reason("priority", text, moved)
        if others := Counter({c: n for c, n in passing.items() if c.lifts != up} or passing):
            return _by_others(applied, _commonest(others), up, sure, moved)
        name = "max_lottery" if applied.max_lottery is not None else "budget"
        what = "limit on the lottery's size" if name == "max_lottery" else "money that is left"
        return Reason(name, f"Chance {'raised' if up else 'lowered'} by the {what}.", moved)

    return [reason(unit) for unit in range(len(before))]


def _commonest(causes: Counter[Cause]) -> Cause:
    return max(sorted(causes), key=causes.__getitem__)


def _by_cause(applied: Applied, cause: Cause, sure: bool) -> Reason:
    opening = cause.verb.capitalize() if sure else f"May be {cause.verb}"
    cap = applied.quotas.caps[cause.number] if cause.rule == "at_most" else None
    shared = (f"{opening} by the cap on {cap.column}.", cap.value) if cap else None
    return Reason(cause.rule, f"{opening} {applied.quotas.why(cause)}.", True, shared)


def _by_others(applied: Applied, cause: Cause, up: bool, sure: bool, moved: bool) -> Reason:
    if cause.rule == "at_most":
        limit = f"the cap on {applied.quotas.caps[cause.number].column}"
    else:
        limit = f"the minimum of {applied.quotas.minimums[cause.number]}"
    if not (moved and up):
        text = f"Chance {'raised' if up else 'lowered'} by {limit}."
        return Reason(cause.rule, text, moved)
    opening = "Lifted" if sure else "May be lifted"
    return Reason(cause.rule, f"{opening} because {limit} passes others over.", True)
