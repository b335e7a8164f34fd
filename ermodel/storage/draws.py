"""The draw record, which follows from a decision record and a public seed alone."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from ermodel.decisions.chances import exact
from ermodel.decisions.lottery import checked_seed, digest, draw_money, draw_places
from ermodel.errors import InputError
from ermodel.storage import formats
from ermodel.storage.pool import in_pool
from ermodel.storage.records import Record
from ermodel.storage.walks import RecordedWalk

Entry = dict[str, Any]


def draw_record(decision: Record, public_seed: object) -> Record:
    content = decision.content
    if content["kind"] != "funding":
        raise InputError(f"This is a record of {content['kind']}, which has no lottery.")
    return Record.of(hold_draw(content, decision.sha256, checked_seed(public_seed)))


def hold_draw(decision: Entry, record_hash: str, seed: str) -> Entry:
    units = {
        unit["name"]: {
            "name": unit["name"],
            "chance": unit["chance"],
            "outcome": unit["group"],
            "draw_order": None,
            "ticket": digest(record_hash, seed, unit["name"]) if in_pool(unit) else None,
        }
        for unit in decision["units"]
    }
    start, lines = digest(record_hash, seed), []
    for line, own in lines_of(decision):
        pool = sorted(filter(in_pool, own), key=lambda unit: units[unit["name"]]["ticket"])
        if "walk" in line:
            drawn = RecordedWalk(line, own, decision["terms"]).draw(record_hash, seed)
        else:
            drawn = _draw(line, own, pool, start, decision["terms"]["skip_to_cheaper"])
        for order, name in enumerate([*drawn["winners"], *drawn["reserve"]], start=1):
            won = order <= len(drawn["winners"])
            units[name].update(outcome="won" if won else "reserve", draw_order=order)
        lines.append({"panel": line["panel"], **drawn})
    return {
        **formats.header(formats.DRAW),
        "decision_sha256": record_hash,
        "public_seed": seed,
        "start": start,
        "lines": lines,
        "units": list(units.values()),
    }


def lines_of(decision: Entry) -> Iterator[tuple[Entry, list[Entry]]]:
    """Each funding line, with the units that compete at it."""
    for line in decision["lines"]:
        panel = line["panel"]
        yield line, [unit for unit in decision["units"] if panel in (None, unit.get("panel"))]


def left_for_lottery(line: Entry, units: list[Entry]) -> Fraction:
    """The places, or the money, left after the prefunded and the funded."""
    paid = [*line["prefunded"], *(unit for unit in units if unit["group"] == "funded")]
    if line["budget"] is None:
        return Fraction(line["places"] - len(paid))
    return exact(line["budget"]) - sum(exact(unit["cost"]) for unit in paid)


def _draw(line: Entry, units: list[Entry], pool: list[Entry], start: str, skip: bool) -> Entry:
    left, unspent = left_for_lottery(line, units), None
    if line["budget"] is None:
        winners, reserve = draw_places([unit["chance"] for unit in pool], int(left), start)
    else:
        costs = [exact(unit["cost"]) for unit in pool]
        winners, reserve = draw_money(costs, left, skip)
        unspent = float(left - sum(costs[winner] for winner in winners))
    names = [unit["name"] for unit in pool]
    return {
        "winners": [names[i] for i in winners],
        "reserve": [names[i] for i in reserve],
        "unspent": unspent,
    }
