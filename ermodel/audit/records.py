"""Checks of the records against their hashes, their own arithmetic and each other."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ermodel.audit.flags import flag_inconsistencies
from ermodel.audit.policy import SIMULATION_ERRORS, policy_inconsistencies, terms_inconsistencies
from ermodel.decisions.aside import full_names
from ermodel.decisions.budget import in_coins
from ermodel.decisions.chances import exact
from ermodel.decisions.lottery import digest
from ermodel.decisions.spending import spending_chances
from ermodel.results.record import significant
from ermodel.storage.draws import Entry, hold_draw, left_for_lottery, lines_of
from ermodel.storage.fits import Saved, SavedFit
from ermodel.storage.folder import DECISION, DRAW, FIT
from ermodel.storage.pool import in_pool, pool_sha256
from ermodel.storage.records import Record
from ermodel.text.wording import quoted

ROUNDING = 1e-9  # of a chance in a record


def hash_differences(decision: Record, stated: Mapping[str, str]) -> Iterator[str]:
    """`stated` maps each place where the hash was noted to the hash that stands there."""
    for place, sha256 in stated.items():
        if sha256 != decision.sha256:
            yield f"The SHA-256 of {DECISION} is {decision.sha256}, but {place} says {sha256}."


def inconsistencies(decision: Entry) -> Iterator[str]:
    """What cannot be right, whatever the votes were."""
    names = Counter(unit["name"] for unit in decision["units"])
    if twice := [name for name, count in names.items() if count > 1]:
        yield f"{DECISION} lists {quoted(twice)} twice."
    for unit in decision["units"]:
        if unit["name"] not in (unit["label"], f"{unit.get('panel')}/{unit['label']}"):
            yield f"In {DECISION}, the label {unit['label']!r} has the name {unit['name']!r}."
    if decision["kind"] == "flags":
        yield from flag_inconsistencies(decision)
    if decision["kind"] == "funding":
        for line, units in lines_of(decision):
            yield from _line_inconsistencies(line, units, decision["terms"])
        yield from terms_inconsistencies(decision)
        if decision.get("pool_sha256") not in (None, pool_sha256(decision["units"])):
            yield f"In {DECISION}, pool_sha256 is not that of the lottery group."


def _line_inconsistencies(line: Entry, units: list[Entry], terms: Entry) -> Iterator[str]:
    where = f"In {DECISION}" + (f", panel {line['panel']}" if line["panel"] else "")
    if "walk" in line:  # the rule's own groups are those from before the policy
        before = [u | {"group": u["group_before"], "chance": u["chance_before"]} for u in units]
    yield from _wrong_chances(line, before if "walk" in line else units, terms, where)
    for problem in policy_inconsistencies(line, units, terms):
        yield f"{where}, {problem}"


def _wrong_chances(line: Entry, units: list[Entry], terms: Entry, where: str) -> Iterator[str]:
    pool, left = list(filter(in_pool, units)), left_for_lottery(line, units)
    if line["budget"] is None:  # there may be fewer eligible proposals than places
        left = min(left, Fraction(sum(unit["group"] in ("lottery", "rejected") for unit in units)))
    due, slack = [unit["chance"] for unit in pool], ROUNDING
    if left < 0:
        yield f"{where}, more is funded than there is to give."
    elif line["budget"] is not None:
        coins, purse = in_coins([exact(unit["cost"]) for unit in pool], left)
        chances, error = spending_chances(coins, purse, terms["skip_to_cheaper"])
        due, slack = chances.tolist(), ROUNDING + SIMULATION_ERRORS * error
    elif terms["rule"] == "interval" and pool:
        due = [float(left / len(pool))] * len(pool)
    elif abs(sum(due) - left) > ROUNDING * len(pool):
        yield f"{where}, the lottery's chances sum to {sum(due):.10g}, for {left} places."
    expected = {unit["name"]: chance for unit, chance in zip(pool, due, strict=True)}
    for unit in units:
        chance = expected.get(unit["name"], float(unit["group"] == "funded"))
        if not (0 <= unit["chance"] <= 1 and abs(unit["chance"] - chance) <= slack):
            yield (
                f"{where}, the chance of {unit['name']!r} is {unit['chance']}, but its group "
                f"({unit['group']}) gives {min(max(chance, 0), 1):.10g}."
            )


def draw_differences(decision: Entry, draw: Entry) -> Iterator[str]:
    """Hold the draw again, with the hash and the seed that it states."""
    record_hash, seed = draw["decision_sha256"], draw["public_seed"]
    if draw["start"] != digest(record_hash, seed):
        yield (
            f"The public seed {seed!r} in {DRAW} is not the one that the draw was made with, or "
            "the hashes there have been edited."
        )
        return
    again = hold_draw(decision, record_hash, seed)
    for line, redone in zip(draw["lines"], again["lines"], strict=True):
        for key, value in redone.items():
            if line[key] != value:
                yield f"{DRAW} gives {key} {line[key]!r}, but drawing again gives {value!r}."
    yield from differences(
        {unit["name"]: unit for unit in draw["units"]},
        {unit["name"]: unit for unit in again["units"]},
        (DRAW, f"the draw redone from {DECISION}"),
    )


def additions(decision: Entry, draw: Record) -> Iterator[str]:
    """What a comparison of the contents cannot see, such as an entry that stands twice."""
    stated = draw.content
    if draw != Record.of(hold_draw(decision, stated["decision_sha256"], stated["public_seed"])):
        yield f"{DRAW} is not, byte for byte, the file that this draw writes."


def fit_differences(saved: Saved, decision: Entry) -> Iterator[str]:
    """Whether the saved fit was made as the record says."""
    fits = [saved] if isinstance(saved, SavedFit) else list(saved.panels.values())
    made = Record.of({"model": fits[0].spec, "settings": fits[0].settings}).content
    recorded = {part: dict(decision[part]) for part in made}
    if decision["format_version"] == 1 and recorded["model"].get("centre") == "auto":
        del recorded["model"]["centre"]  # the migrated fit names the one that was chosen
    yield from differences(made, recorded, (FIT, DECISION))
    effects = {
        name: significant(effect)
        for fit in fits
        for name, effect in zip(full_names(fit.data.units), fit.columns["effect"], strict=True)
    }
    for unit in decision["units"]:
        name = "/".join(unit[part] for part in ("panel", "label") if part in unit)
        if not _same(effects.get(name, unit["effect"]), unit["effect"]):
            yield (
                f"{FIT} holds other draws than those of the decision: the effect of "
                f"{unit['name']!r} is {effects[name]} there, but {unit['effect']} in {DECISION}."
            )
            return


def differences(
    one: Mapping[str, Mapping[str, Any]],
    other: Mapping[str, Mapping[str, Any]],
    places: tuple[str, str],
) -> Iterator[str]:
    """Between two sets of named entries, in the keys of the second."""
    for own, theirs, (here, there) in ((one, other, places), (other, one, places[::-1])):
        if alone := [name for name in own if name not in theirs]:
            yield f"In {here} but not in {there}: {quoted(alone)}."
    for name in filter(other.__contains__, one):
        for key, value in other[name].items():
            if not _same(found := one[name].get(key), value):
                yield (
                    f"The {key} of {name!r} is {found!r} in {places[0]}, "
                    f"but {value!r} in {places[1]}."
                )


def _same(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return abs(one - other) <= ROUNDING / 10 * max(1, abs(other))
    return one == other
