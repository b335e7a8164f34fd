"""What a report says in plain words: the decision, who is affected, and whether it is sound."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ermodel.results.decisions.flagging import Flagging
from ermodel.results.explanations.explainer import set_aside
from ermodel.results.precision import precision
from ermodel.results.standings import Standings
from ermodel.storage.draws import Entry
from ermodel.text.cells import size_format
from ermodel.text.notes import Kind, Note
from ermodel.text.wording import counted, listing, named, panel_name
from ermodel.views.pages.grids import grid
from ermodel.views.pages.sections import Block
from ermodel.views.plots.kinds import has_chains

SIZE = "The part that size plays"
LISTED = 120  # names in a group; the table has the rest
UNFOLDED = 30  # names of the funded that are shown without a click
GROUPS = (
    *("prefunded", "funded", "won", "lottery", "reserve", "flagged", "shortlisted", "borderline"),
    *("rejected", "ineligible", "withdrawn"),
)
ROWLESS = ("prefunded", "withdrawn")  # the table lacks them, so all are listed
TITLES = {
    "prefunded": "funded beforehand",
    "lottery": "in the lottery",
    "won": "won the lottery",
    "reserve": "in reserve",
}


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    count: int
    members: dict[str, list[str]]  # the first few, by panel
    more: dict[str, int]  # how many of each panel are not listed

    @property
    def folded(self) -> bool:
        """Whether its names would push the other groups off the first screen."""
        return self.name == "funded" and self.count > UNFOLDED


@dataclass(frozen=True)
class Findings:
    """A result's sentences, by where they go."""

    lead: list[str]
    cautions: list[str]
    remarks: list[str]
    details: list[str]  # in the method, since they take some statistics to read


def findings(parts: list[Standings], not_ranked: Sequence[str]) -> Findings:
    notes = [(part, _notes(part)) for part in parts]

    def told(*kinds: Kind) -> list[str]:
        """A paragraph for each panel, or else for each sentence."""
        paragraphs, general = [], []
        for part, every in notes:
            own = [note for note in every if note.kind in kinds]
            if part.panel is not None:
                general += [note.text for note in own if note.general]
                own = [note for note in own if not note.general]
            # A verdict's names are listed just below it.
            lines = [note.text if note.kind == "verdict" else str(note) for note in own]
            whole = lines and part.panel is not None
            paragraphs += [about(part, " ".join(lines))] if whole else lines
        return [*paragraphs, *dict.fromkeys(general)]

    remarks = [*told("finding"), *named("Not ranked, for lack of data", not_ranked)]
    return Findings(told("verdict"), told("unmet", "doubt"), remarks, told("detail"))


def about(standings: Standings, sentence: str) -> str:
    return sentence if standings.panel is None else f"{panel_name(standings.panel)}: {sentence}"


def verdict(fit: Standings, lines: list[Standings]) -> dict[str, object]:
    """Whether the fit that these lines share is sound: a plain sentence, and then the details."""
    if not fit.converged:
        plain = "The simulation did not settle, so another run could give other results."
    elif has_chains(fit):
        plain = "The simulation is sound: independent runs of it agree, and it ran long enough."
    else:
        plain = "The values were not simulated in chains, so there is no convergence to check."
    roughest = max(lines, key=lambda line: line.ranks.error.max())
    details = [str(fit.fit.diagnostics), str(precision(roughest.approximation))]
    return {"sound": fit.converged, "plain": about(fit, plain), "details": details}


def groups(parts: list[Standings], record: Entry | None) -> list[Group]:
    """With those whom the decision's record has outside the ranks."""
    found, outside = [], _outside(record) if record else {}
    titles = TITLES | ({"reserve": "in reserve, in order"} if parts[0].draw_order else {})
    for group in GROUPS:
        members = {part.panel or "": own for part in parts if (own := _members(part, group))}
        members = members or {"": outside.get(group, [])}
        if count := sum(map(len, members.values())):
            most = count if group in ROWLESS else max(LISTED // len(members), 10)
            listed = {} if group == "rejected" else {p: own[:most] for p, own in members.items()}
            more = {panel: len(own) - most for panel, own in members.items() if len(own) > most}
            found.append(Group(group, titles.get(group, group), count, listed, more))
    return found


def rowless(record: Entry) -> dict[str, str]:
    """Those who are in no row of the table, each with the reason."""
    return {name: TITLES.get(fate, fate) for name, fate in set_aside(record).items()}


def _outside(record: Entry) -> dict[str, list[str]]:
    names = defaultdict(list)
    out = {
        unit["name"]: "ineligible" for unit in record["units"] if unit.get("group") == "ineligible"
    }
    for name, fate in (set_aside(record) | out).items():
        names[fate].append(name)
    return names


def _notes(standings: Standings) -> list[Note]:
    if standings.decision is None:
        return [Note(_ranking_sentence(standings), "verdict"), *standings.fit.notes]
    return standings.decision.notes


def _ranking_sentence(standings: Standings) -> str:
    ranked, er = f"{counted(len(standings), standings.noun)} ranked", standings["er"]
    if np.ptp(er) == 0:
        return f"{ranked}, and all of them tie."
    first, (low, high) = standings.names[: np.sum(er == er[0])], standings.rank_ends
    rank = f"could well be anywhere from {low[0]:,.0f} to {high[0]:,.0f}"
    rank = rank if high[0] > low[0] else f"is very likely {low[0]:,.0f}"
    return (
        f"{ranked}. First: {listing(first, 5)}, whose true rank {rank}. A typical "
        f"{standings.noun}'s rank is known to within a range of "
        f"{counted(np.median(high - low + 1), 'place')}."
    )


def size_blocks(standings: Standings) -> list[Block]:
    """What a centre that depends on size means, and whose flag hangs on it."""
    fit, decision = standings.fit, standings.decision
    if not fit.depends_on_size:
        return []
    sentences = [
        "Each unit is pulled towards what is usual for its size, so a small unit is judged partly "
        "by its size."
    ]
    differences = decision.differences if isinstance(decision, Flagging) else None
    if differences is None or differences.empty:
        same = ["If size were ignored, the same units would be flagged."]
        return [Block(SIZE, sentences if differences is None else sentences + same)]
    sentences.append(
        f"If size were ignored, the flag of "
        f"{counted(len(differences), standings.noun)} would differ:"
    )
    if "converged_constant" in differences:
        sentences.insert(1, "NOT CONVERGED: the fit that ignores size, compared below.")
    table = differences.iloc[:, :2].rename(columns=str.capitalize)
    for ending, where in {"": "here", "_constant": "if size is ignored"}.items():
        holds = [differences[f"flagged{ending}"], differences[f"borderline{ending}"]]
        table[f"Flag {where}"] = np.select(holds, ["flagged", "borderline"], "not flagged")
        table[f"Chance {where}"] = differences[standings.chance[0] + ending]
    shown = grid(table, {"Size": size_format(table["Size"])}, table.filter(like="Chance").columns)
    return [Block(SIZE, sentences, grid=shown)]


def _members(standings: Standings, group: str) -> list[str]:
    places = np.flatnonzero(standings.groups == group)
    if standings.draw_order and group in ("won", "reserve"):
        places = places[np.argsort(np.take(standings.draw_order, places))]
    elif standings.end == "bottom":
        places = places[::-1]
    return [standings.names[place] for place in places]
