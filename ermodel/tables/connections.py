"""Which proposals are linked to each other by the assessors who read them."""

import numpy as np

from ermodel.arrays import Ints
from ermodel.tables.votes import Votes


def linked_sets(votes: Votes) -> Ints:
    """Each proposal's set, numbered from 0, largest first. Two sets have no assessor in common."""
    return _linked(votes.proposal, votes.assessor)


def linked_panels(votes: Votes) -> Ints:
    """The same for each panel."""
    return _linked(votes.panel[votes.proposal], votes.assessor)


def _linked(member: Ints, assessor: Ints) -> Ints:
    from scipy.sparse import coo_array, csgraph

    members = member.max() + 1
    nodes = members + assessor.max() + 1
    links = np.ones(len(member)), (member, members + assessor)
    _, label = csgraph.connected_components(coo_array(links, (nodes, nodes)), directed=False)
    by_size = np.argsort(-np.bincount(label[:members]), kind="stable")
    return np.asarray(np.argsort(by_size)[label[:members]])


def unconnected_note(votes: Votes) -> list[str]:
    """The sentence for a call whose proposals are not all linked; otherwise nothing."""
    sizes = np.bincount(linked_sets(votes))
    if len(sizes) == 1:
        return []
    largest, smallest = sizes[0], sizes[-1]
    each = f"{smallest:,} to {largest:,}" if smallest < largest else f"{largest:,}"
    what = (
        f"The proposals fall into {len(sizes):,} groups (of {each}) that share no assessor"
        if largest > 1
        else "No two proposals share an assessor"
    )
    return [
        f"{what}. Comparisons between them rest on the prior: the votes cannot tell better "
        "proposals from kinder assessors."
    ]
