"""What a report says once the lottery has been drawn."""

from collections import Counter
from typing import Any

import pandas as pd

from ermodel.results.decisions.draw import Draw
from ermodel.results.explanations.explainer import NO_FIT
from ermodel.storage.draws import Entry, lines_of
from ermodel.text.columns import COLUMNS, PERCENT
from ermodel.text.wording import counted, money, named, panel_name
from ermodel.views.pages.grids import Grid, grid

WAYS = {"prefunded": "beforehand", "funded": "outright", "won": "by lottery"}
HEADINGS = {
    "applied": "Applied",
    "awards": "Awards",
    "success": "Success rate",
    "cost": "Amount awarded",
    **{name: way.capitalize() for name, way in WAYS.items()},
    "reserve": "In reserve",
}


def outcome(draw: Draw) -> dict[str, Any]:
    """The values of outcome.html."""
    decision, drawn = draw.decision_record.content, draw.record.content
    return {
        "whole": draw.decision is not None,
        "earlier": draw.earlier_report,
        "drawn": _sentences(draw, decision, drawn),
        "remarks": _remarks(decision, drawn) + [NO_FIT] * (draw.data is None),
        "portfolios": {name: _grid(draw.portfolio(name)) for name in draw.shared_columns},
    }


def settled(table: pd.DataFrame, draw: Draw) -> pd.DataFrame:
    """Without the chances and forecasts, which the draw has overtaken."""
    if "reason" in table:
        drawn = draw.record.content
        moved = {o["name"]: o["reason"] for line in drawn["lines"] for o in line.get("moved", ())}
        acted = [moved.get(unit["name"], "") for unit in drawn["units"]]
        table = table.assign(reason=table["reason"].where(table["group"] != "lottery", acted))
    return table.drop(columns=["group", "chance", "p_top"])


def _sentences(draw: Draw, decision: Entry, drawn: Entry) -> list[str]:
    fate = {unit["name"]: unit["outcome"] for unit in drawn["units"]}
    lines, told = [], []
    for line, units in lines_of(decision):
        lines.append(Counter(fate[unit["name"]] for unit in units))
        lines[-1]["prefunded"] = len(line["prefunded"])
        if line["panel"]:
            told.append(f"{panel_name(line['panel'])}: {_awards(lines[-1], decision['noun'])}")
    seed = f"the public seed “{draw.public_seed}”"
    held = f"The lottery was drawn with {seed}."
    if not draw.winners:
        held = f"No award was left to a lottery, so {seed} decided none."
    unspent = [] if draw.unspent is None else [f"Unspent after the lottery: {money(draw.unspent)}."]
    return [_awards(sum(lines, Counter()), decision["noun"]), held, *told, *unspent]


def _awards(count: Counter[str], noun: str) -> str:
    total = sum(count[name] for name in WAYS)
    ways = ", ".join(f"{count[name]:,} {way}" for name, way in WAYS.items() if count[name])
    verb = "is" if total == 1 else "are"
    return f"{total:,} of {counted(count.total(), noun)} {verb} funded{': ' * bool(ways)}{ways}."


def _remarks(decision: Entry, drawn: Entry) -> list[str]:
    lines = drawn["lines"]
    reserve = "An award that falls free is offered in the order of the reserve list."
    return [
        *[reserve] * any(line["reserve"] for line in lines),
        *(f"{o['reason'][:-1]}: {o['name']}." for line in lines for o in line.get("moved", ())),
        *named("Not ranked, for lack of data", decision["not_ranked"]),
    ]


def _grid(portfolio: pd.DataFrame) -> Grid:
    figures = portfolio.iloc[:, 1:].rename(columns=HEADINGS)
    if not portfolio["prefunded"].any():
        figures = figures.drop(columns=HEADINGS["prefunded"])
    forms = {HEADINGS["success"]: PERCENT, HEADINGS["cost"]: COLUMNS["cost"].form}
    return Grid([*grid(portfolio.iloc[:, :1]).columns, *grid(figures, forms).columns])
