"""Which units of a long table a plot shows by name. Those whom a decision names come first."""

import numpy as np

from ermodel.arrays import Ints
from ermodel.results.standings import Standings

NAMED, ZOOMED, MOST_ZOOMED = 50, 30, 42  # rows with names: in a whole table, and in a zoom
EDGE = 6  # rows on each side of the end of a list that is too long to show whole
FEW, LEADERS, MOST_POINTS = 15, 5, 40  # named points: a whole table, its best, and a decision's


def picked(standings: Standings) -> Ints:
    """The flagged or shortlisted, starting from their end of the table."""
    named = np.isin(standings.groups, ["flagged", "shortlisted"])
    return _from_end(standings, np.flatnonzero(named))


def for_rows(standings: Standings, units: object) -> Ints:
    """Those about a funding line, or else the end of the table that a decision is about."""
    if units is not None or len(standings) <= NAMED:
        return standings.choose(units, NAMED)
    if standings.event is None:
        low, high = standings.undecided
        return standings.choose(None, int(np.clip(high - low + 5, ZOOMED, MOST_ZOOMED)))
    named = picked(standings)
    others = _from_end(standings, np.setdiff1d(np.arange(len(standings)), named))
    if len(named) > MOST_ZOOMED - EDGE:
        named = np.r_[named[: MOST_ZOOMED - 2 * EDGE], named[-EDGE:]]
    return np.union1d(named, others[: max(ZOOMED - len(named), EDGE)])


def for_points(standings: Standings, units: object) -> Ints:
    """All of a short table; else those whom a decision names, or with no decision the best."""
    if units is not None or len(standings) <= FEW:
        return standings.choose(units, FEW)
    return np.sort(picked(standings)[:MOST_POINTS]) if standings.event else np.arange(LEADERS)


def across(standings: Standings, most: int) -> Ints:
    """Up to half from those whom a decision names, and the rest at even steps over the others."""
    named = picked(standings)[: most // 2]
    others = np.setdiff1d(np.arange(len(standings)), named)
    steps = np.linspace(0, len(others) - 1, min(len(others), most - len(named)))
    return np.union1d(named, others[steps.round().astype(int)])


def _from_end(standings: Standings, places: Ints) -> Ints:
    return places[::-1] if standings.end == "bottom" else places
