"""What a report says first: the decision, and who is affected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ermodel.results.decision import Decision
from ermodel.results.draw import Draw
from ermodel.results.flags import Flagging, Naming
from ermodel.results.result import Result
from ermodel.results.sentences import money, named
from ermodel.text.wording import counted, listing
from ermodel.views.pages.grids import PERCENT, grid
from ermodel.views.pages.sections import Block
from ermodel.views.subject import Subject
from ermodel.views.text import UNSOUND, panel_name

LISTED = 120  # names in a group; the table has the rest
GROUPS = ("funded", "won", "lottery", "reserve", "flagged", "shortlisted", "borderline", "rejected")
TITLES = {"funding": "Funding decision", "flags": "Flagged {noun}s", "shortlist": "Shortlist"}


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    members: dict[str, list[str]]  # the first few, by panel
    more: dict[str, int]  # how many of each panel are not listed


def title(result: Result) -> str:
    if isinstance(result, Decision):
        return TITLES[result.kind].format(noun=result.table.columns[0])
    return "Outcome of the lottery" if isinstance(result, Draw) else "Ranking"


def findings(result: Result, parts: list[Subject], not_ranked: Sequence[str]) -> list[str]:
    sentences = [about(part, line) for part in parts for line in _findings(part)]
    if isinstance(result, Draw):
        sentences.append(f"The lottery was drawn with the public seed “{result.public_seed}”.")
        if result.unspent is not None:
            sentences.append(f"Unspent after the lottery: {money(result.unspent)}.")
    return [*sentences, *named("Not ranked, for lack of data", not_ranked)]


def about(subject: Subject, sentence: str) -> str:
    return sentence if subject.panel is None else f"{panel_name(subject.panel)}: {sentence}"


def groups(parts: list[Subject]) -> list[Group]:
    found = []
    for group in GROUPS:
        members = {part.panel or "": own for part in parts if (own := _members(part, group))}
        if count := sum(map(len, members.values())):
            most = max(LISTED // len(members), 10)
            listed = {} if group == "rejected" else {p: own[:most] for p, own in members.items()}
            more = {panel: len(own) - most for panel, own in members.items() if len(own) > most}
            found.append(Group(group, count, listed, more))
    return found


def _findings(subject: Subject) -> list[str]:
    decision = subject.decision
    if decision is None:
        return [_ranking_sentence(subject), *subject.fit.findings]
    # The diagnostics say how it was settled: here, "draws" would read as draws of the lottery.
    elsewhere = ("Settled after", "A flag can come from size", UNSOUND)
    lines = [line for line in decision.findings if not line.startswith(elsewhere)]
    if isinstance(decision, Naming) and decision.names:  # who are listed just below
        lines[0] = lines[0].partition(": ")[0] + "."
    return lines


def _ranking_sentence(subject: Subject) -> str:
    ranked, er = f"{counted(len(subject), subject.noun)} ranked", subject["er"]
    if np.ptp(er) == 0:
        return f"{ranked}, and all of them tie."
    first, low, high = (
        subject.names[: np.sum(er == er[0])],
        subject["rank_q05"],
        subject["rank_q95"],
    )
    return (
        f"{ranked}. First: {listing(first, 5)}, with a 90% interval of ranks from {low[0]:,.0f} "
        f"to {high[0]:,.0f}. The typical {subject.noun}'s interval spans "
        f"{counted(np.median(high - low + 1), 'rank')}."
    )


def size_blocks(subject: Subject) -> list[Block]:
    """What a centre that depends on size means, and whose flag hangs on it."""
    fit, decision = subject.fit, subject.decision
    if not (fit and fit.depends_on_size):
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
    if subject.drawn is not None and group in ("won", "reserve"):
        places = places[np.argsort(subject.drawn["draw_order"].iloc[places].tolist())]
    elif isinstance(subject.decision, Naming) and subject.decision.end == "bottom":
        places = places[::-1]
    return [subject.names[place] for place in places]
