"""Which proposals are linked to each other by the assessors who read them."""

import numpy as np

from ermodel.arrays import Ints
from ermodel.tables.votes import Votes


def linked_sets(votes: Votes) -> Ints:
    """Each proposal's set, numbered from 0, largest first. Two sets have no assessor in common."""
    from scipy.sparse import coo_array, csgraph

    proposals = len(votes.units)
    nodes = proposals + len(votes.assessors)
    links = np.ones(len(votes.grade)), (votes.proposal, proposals + votes.assessor)
    _, label = csgraph.connected_components(coo_array(links, (nodes, nodes)), directed=False)
    by_size = np.argsort(-np.bincount(label[:proposals]), kind="stable")
    return np.asarray(np.argsort(by_size)[label[:proposals]])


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
