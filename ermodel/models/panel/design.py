"""Who graded what, in the form that the panel models work on."""

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.tables.votes import Votes


class Design:
    """The votes as pairs of a proposal and an assessor, in order of proposal.

    An assessor who read a single proposal is *private* to it: that leniency is just more noise
    on one pair, so only the *shared* assessors need a parameter in the fit.
    """

    def __init__(self, votes: Votes) -> None:
        self.proposals, self.assessors = len(votes.units), len(votes.assessors)
        self.panel = votes.panel
        self.panels = len(votes.panels) if len(votes.panels) > 1 else 0  # how many have an effect

        grade = votes.scale.upward(votes.grade)
        self.averages = group_means(votes.proposal, grade)
        self.centre = float(self.averages.mean())

        keys = votes.proposal.astype(np.int64) * self.assessors + votes.assessor
        pairs, self.pair_of_vote, self.repeats = np.unique(
            keys, return_inverse=True, return_counts=True
        )
        self.proposal, self.assessor = np.divmod(pairs, self.assessors)
        self.grade = group_means(self.pair_of_vote, grade) - self.centre
        self.extra_votes = len(grade) - len(pairs)
        self.within_pairs = float(
            np.square(grade - self.centre - self.grade[self.pair_of_vote]).sum()
        )

        is_shared = np.bincount(self.assessor) > 1
        self.shared = np.flatnonzero(is_shared)
        self.private = ~is_shared[self.assessor]
        self.slot = np.where(self.private, -1, np.cumsum(is_shared)[self.assessor] - 1)

        # Pairs of one kind have the same variance.
        kinds, self.kind = np.unique(2 * self.repeats + self.private, return_inverse=True)
        self.kind_repeats, self.kind_private = np.divmod(kinds, 2)

    def equal_totals(self) -> Ints:
        """Classes of proposals with the same panel, assessors and grade totals."""
        cell = self.proposal * len(self.kind_repeats) + self.kind
        totals = np.bincount(cell, self.grade + self.centre)[cell]
        return self.alike(totals)

    def alike(self, *values: Floats | Ints) -> Ints:
        """Classes of proposals in one panel whose pairs match in assessor, kind and `values`."""
        rounded = [np.round(v / (np.abs(v).max() or 1), 11) + 0.0 for v in values]
        columns = pd.DataFrame(dict(enumerate([self.slot, self.kind, *rounded])))
        codes = columns.groupby(list(columns), sort=True).ngroup().to_numpy()
        in_order = codes[np.lexsort((codes, self.proposal))]
        each = np.split(in_order, np.flatnonzero(np.diff(self.proposal)) + 1)
        seen: dict[tuple[int, bytes], int] = {}
        keys = zip(self.panel.tolist(), (pairs.tobytes() for pairs in each), strict=True)
        return np.array([seen.setdefault(key, len(seen)) for key in keys])


def group_means(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, values) / np.bincount(group)
