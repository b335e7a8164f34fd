"""The proposal and panel effects given the assessors', which are normal one layer at a time.

The same arithmetic serves PyTensor vectors, when a model is defined, and NumPy arrays of
(draws, ...), when effects are drawn.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ermodel.arrays import Ints
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.spreads import Variances


class GroupSum:
    """Adds up the last axis by group."""

    def __init__(self, group: Ints, groups: int) -> None:
        self.group, self.groups = group, groups
        entries = np.ones(len(group)), (group, np.arange(len(group)))
        self.matrix = sparse.csr_array(entries, shape=(groups, len(group)))

    def __call__(self, values: Any) -> Any:
        if isinstance(values, np.ndarray):
            return (self.matrix @ values.T).T
        if values.ndim == 0:  # the same for all
            return values * np.bincount(self.group, minlength=self.groups)
        from ermodel.families.imports import pt

        return pt.inc_subtensor(pt.zeros(self.groups)[self.group], values)


class Sums:
    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.by_pair = GroupSum(pairs.pair_of_vote, len(pairs.proposal))
        self.by_proposal = GroupSum(pairs.proposal, pairs.proposals)
        self.by_panel = GroupSum(pairs.panel, max(pairs.panels, 1))
        self.by_slot = GroupSum(pairs.slot + 1, len(pairs.shared) + 1)  # private pairs come first


class Layers:
    """For pairs with the given `weights`, the inverses of their variances."""

    def __init__(self, sums: Sums, weights: Any, variances: Variances) -> None:
        self.sums, self.weights = sums, weights
        self.pooled = sums.pairs.panels > 0
        self.precision = sums.by_proposal(weights)
        self.proposal_kept = 1 / (1 + variances.proposal * self.precision)  # of the prior variance
        self.proposal_variance = variances.proposal * self.proposal_kept
        precision = sums.by_panel(self.precision * self.proposal_kept)
        self.panel_kept = 1 / (1 + variances.panel * precision)
        self.panel_variance = variances.panel * self.panel_kept

    def effects(self, residuals: Any, for_theta: Any, for_gamma: Any) -> tuple[Any, Any]:
        """θ and γ from standard normal numbers. `residuals` lack all the other effects."""
        totals = self.sums.by_proposal(self.weights * residuals)
        gamma = 0 * for_gamma
        if self.pooled:
            mean = self.panel_variance * self.sums.by_panel(totals * self.proposal_kept)
            gamma = mean + self.panel_variance**0.5 * for_gamma
            totals = totals - self.precision * gamma[..., self.sums.pairs.panel]
        return self.proposal_variance * totals + self.proposal_variance**0.5 * for_theta, gamma

    def log_likelihood(self, residuals: Any, pt: Any) -> Any:
        """With θ and γ integrated out. The caller adds half the sum of the log weights."""
        weighted = self.weights * residuals
        totals = self.sums.by_proposal(weighted)
        twice = -(weighted * residuals).sum()
        twice += (pt.log(self.proposal_kept) + self.proposal_variance * totals**2).sum()
        if self.pooled:
            totals = self.sums.by_panel(totals * self.proposal_kept)
            twice += (pt.log(self.panel_kept) + self.panel_variance * totals**2).sum()
        return twice / 2
