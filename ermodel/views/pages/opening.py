"""What a report says first: the decision, and who is affected."""

from dataclasses import dataclass

import numpy as np

from ermodel.results.flags import Flagging, Naming
from ermodel.tables.wording import counted, listing
from ermodel.views.pages.grids import PERCENT, grid
from ermodel.views.pages.sections import Block
from ermodel.views.subject import Subject

LISTED = 60  # names in a group; the table has the rest
GROUPS = ("funded", "won", "lottery", "reserve", "flagged", "shortlisted", "borderline", "rejected")
UNLISTED = ("won", "reserve", "rejected")  # a draw's own sentences name the first two, in order


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    members: str


def groups(parts: list[Subject]) -> list[Group]:
    """The units in each group, panel by panel."""
    found = []
    for group in GROUPS:
        members = [(part, _members(part, group)) for part in parts]
        most = max(LISTED // len(parts), 10)
        lists = [
            (f"{part.panel}: " if len(parts) > 1 else "") + listing(names, most)
            for part, names in members
            if names
        ]
        if count := sum(len(names) for _, names in members):
            found.append(Group(group, count, "" if group in UNLISTED else "; ".join(lists)))
    return found


def ranking_sentences(subject: Subject) -> list[str]:
    """For a ranking with no decision."""
    count, noun = len(subject), subject.noun
    opening = f"{counted(count, noun)} ranked"
    if subject.panel is not None:
        opening = f"Panel {subject.panel}: {opening}"
    if np.ptp(subject["er"]) == 0:
        return [f"{opening}, and all of them tie."]
    first = [
        name
        for name, er in zip(subject.names, subject["er"], strict=True)
        if er == subject["er"][0]
    ]
    low, high = subject["rank_q05"], subject["rank_q95"]
    return [
        f"{opening}. First: {listing(first, 5)}, with a 90% interval of ranks from {low[0]:,.0f} "
        f"to {high[0]:,.0f}. The typical {noun}'s interval spans "
        f"{counted(np.median(high - low + 1), 'rank')}."
    ]


def size_blocks(subject: Subject) -> list[Block]:
    """What a centre that depends on size means, and whose flag hangs on it."""
    fit, decision = subject.fit, subject.decision
    if not (fit and fit.has_centre and fit.posterior.model.terms > 1):
        return []
    sentences = [
        "Each unit is pulled towards what is usual for its size, so a small unit is judged partly "
        "by its size."
    ]
    if not isinstance(decision, Flagging) or (differences := decision.differences) is None:
        return [Block("The part that size plays", sentences)]
    if differences.empty:
        sentences.append("A constant centre, which ignores size, would flag the same units.")
        return [Block("The part that size plays", sentences)]
    sentences.append(
        f"Under a constant centre, which ignores size, the flag of "
        f"{counted(len(differences), subject.noun)} would differ:"
    )
    if "converged_constant" in differences:
        sentences.insert(1, "NOT CONVERGED: the fit with a constant centre, compared below.")
    table, formats = differences.iloc[:, :2].rename(columns=str.capitalize), {"Size": "{:,.8g}"}
    for ending, where in {"": "here", "_constant": "if constant"}.items():
        holds = [differences[f"flagged{ending}"], differences[f"borderline{ending}"]]
        table[f"Flag {where}"] = np.select(holds, ["flagged", "borderline"], "not flagged")
        table[f"Chance {where}"] = differences[f"p_{decision.end}{ending}"]
        formats[f"Chance {where}"] = PERCENT
    return [Block("The part that size plays", sentences, grid=grid(table, formats))]


def _members(subject: Subject, group: str) -> list[str]:
    places = np.flatnonzero(subject.groups == group)
    if isinstance(subject.decision, Naming) and subject.decision.end == "bottom":
        places = places[::-1]
    return [subject.names[place] for place in places]
