"""Who graded what, in the form that the panel models work on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints, snapped
from ermodel.families.matrix import DesignMatrix
from ermodel.tables.votes import Votes


class Pairs:
    """The votes as pairs of a proposal and an assessor, in order of proposal.

    An assessor who read a single proposal is *private* to it: that leniency is just more noise
    on one pair, so only the *shared* assessors need a parameter in the fit.

    With `keep_gaps`, a panel's effect γ is part of its proposals' merit, and is ranked with θ.
    Panels with the very same assessors then count as one, so that equal grades mean equal merit.

    `covariates` are the fixed effects' columns, standardised, with a value for each vote.
    Those in `credited` have a value for each proposal, and their effect is part of its merit.
    """

    def __init__(
        self,
        votes: Votes,
        centre: float | None = None,
        keep_gaps: bool = False,
        covariates: Mapping[str, Floats] | None = None,
        credited: Mapping[str, Floats] | None = None,
    ) -> None:
        self.votes = votes
        self.proposals, self.assessors = len(votes.units), len(votes.assessors)
        level = _by_assessors(votes) if keep_gaps else np.arange(max(len(votes.panels), 1))
        self.panel = level[votes.panel]
        self.panels = int(level.max()) + 1 if level.any() else 0  # how many have an effect
        self.panel_names = [
            " + ".join(votes.panels[k] for k in np.flatnonzero(level == own))
            for own in range(self.panels)
        ]
        self.ranks_gamma = keep_gaps and self.panels > 0

        self.vote_grade = grade = votes.scale.upward(votes.grade)
        self.averages = group_means(votes.proposal, grade)
        self.centre = float(self.averages.mean()) if centre is None else centre

        keys = votes.proposal.astype(np.int64) * self.assessors + votes.assessor
        pairs, self.pair_of_vote, self.repeats = np.unique(
            keys, return_inverse=True, return_counts=True
        )
        self.proposal, self.assessor = np.divmod(pairs, self.assessors)
        self.grade = group_means(self.pair_of_vote, grade) - self.centre
        self.extra_votes = len(grade) - len(pairs)
        self.grade_gaps = grade - self.centre - self.grade[self.pair_of_vote]  # for each vote

        # The covariates are split in the same way: each pair's mean, and each vote's gap from it.
        of_merit = {name: values[votes.proposal] for name, values in (credited or {}).items()}
        self.matrix = DesignMatrix.of_votes(len(grade), {**(covariates or {}), **of_merit})
        none = np.zeros(self.proposals)
        credits = [(credited or {}).get(name, none) for name in self.matrix.names]
        self.credited = np.reshape(credits, (-1, self.proposals))
        means = [group_means(self.pair_of_vote, column) for column in self.matrix.columns]
        self.covariates = np.reshape(means, (-1, len(pairs)))
        self.covariate_gaps = self.matrix.columns - self.covariates[:, self.pair_of_vote]

        is_shared = np.bincount(self.assessor) > 1
        self.shared = np.flatnonzero(is_shared)
        self.loads = np.bincount(self.assessor)[self.shared]  # the pairs of each
        self.private = ~is_shared[self.assessor]
        self.slot = np.where(self.private, -1, np.cumsum(is_shared)[self.assessor] - 1)

        # Pairs of one kind have the same variance.
        kinds, self.kind = np.unique(2 * self.repeats + self.private, return_inverse=True)
        self.kind_repeats, self.kind_private = np.divmod(kinds, 2)

    def merit(self, theta: Floats, gamma: Floats, drawn: Mapping[str, Floats]) -> Floats:
        """What is ranked, from draws of the proposals' and panels' effects and any coefficients."""
        if self.matrix:
            theta = theta + drawn["coefficient"] @ self.credited
        return theta + gamma[:, self.panel] if self.ranks_gamma else theta

    def equal_totals(self) -> Ints:
        """Classes of proposals with the same panel, assessors and grade totals."""
        cell = self.proposal * len(self.kind_repeats) + self.kind
        totals = np.bincount(cell, self.grade + self.centre)[cell]
        return self._alike(totals)

    def equal_grades(self) -> Ints:
        """Classes of proposals in the same panel with the same grades from the same assessors."""
        level = _codes(self.vote_grade, *self.matrix.columns)
        if not self.extra_votes:
            return self._alike(level)
        return self._alike(_multisets(self.pair_of_vote, level))

    def _alike(self, values: Floats | Ints) -> Ints:
        """Classes of proposals in one panel whose pairs match in assessor, kind and `values`."""
        codes = _codes(self.slot, self.kind, values, *self.covariates)
        return _multisets(self.proposal, codes * (self.panels + 1) + self.panel[self.proposal])


def _codes(*columns: Floats | Ints) -> Ints:
    """A number for each row that is the same where all columns are, but for rounding error."""
    frame = pd.DataFrame(dict(enumerate(map(snapped, columns))))
    return frame.groupby(list(frame)).ngroup().to_numpy()


def _by_assessors(votes: Votes) -> Ints:
    """A number for each panel that is the same for panels with the same assessors."""
    panel, assessor = np.unique([votes.panel[votes.proposal], votes.assessor], axis=1)
    return _multisets(panel, assessor)


def _multisets(group: Ints, codes: Ints) -> Ints:
    """A number for each group that is the same where groups hold the same codes."""
    order = np.lexsort((codes, group))
    each = np.split(codes[order], np.flatnonzero(np.diff(group[order])) + 1)
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(own.tobytes(), len(seen)) for own in each])


def group_means(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, values) / np.bincount(group)
