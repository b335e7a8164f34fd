"""What the forms of the panel model have in common."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.base import Model
from ermodel.families.panel.grades import Grades
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.spreads import Spreads


class PanelModel(Model):
    """Composed of the pairs, the spreads, and the way that a latent value becomes a grade."""

    observation = "one vote"
    directed = ("theta", "nu", "gamma", "view", "coefficient")

    def __init__(self, pairs: Pairs, spreads: Spreads, grades: Grades) -> None:
        self.pairs, self.spreads, self.grades = pairs, spreads, grades
        self.sign = 1 if pairs.votes.scale.best == "high" else -1
        by_totals = not (grades.ordinal or spreads.heterogeneous)
        self.classes = pairs.equal_totals() if by_totals else pairs.equal_grades()
        self.coords = {"assessor": pairs.votes.assessors, "panel": pairs.panel_names}
        if pairs.matrix:
            self.coords |= {"term": pairs.matrix.names}
        self.dims = {"nu": ("assessor",), "gamma": ("panel",), "omega": ("unit",)}
        self.dims |= {"view": ("pair",), "cut_points": ("cut",), "grade": ("vote",)}
        self.dims |= {"coefficient": ("term",)}

    def turned(self, parameters: Arrays) -> Arrays:
        turned = super().turned(parameters)
        if self.sign < 0 and "cut_points" in turned:
            turned["cut_points"] = self.pairs.votes.scale.upward(turned["cut_points"])[..., ::-1]
        return turned

    def observed(self) -> Arrays:
        return {"grade": self.pairs.votes.grade}

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        return {"grade": self.grades.log_likelihood(parameters, *self.per_vote(parameters))}

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        latent = rng.normal(*self.per_vote(parameters))
        return {"grade": self.pairs.votes.scale.upward(self.grades.graded(parameters, latent))}

    def _complete(
        self, sampled: Arrays, effects: Arrays, pair_means: Floats, rng: np.random.Generator
    ) -> Arrays:
        """Draw the effects that the fit took as noise: private assessors' leniency, and views.

        `effects` holds the others. In the result, `theta` is what is ranked.
        """
        pairs, variances = self.pairs, self.spreads.given(sampled)
        nu = np.empty((len(effects["theta"]), pairs.assessors))
        nu[:, pairs.shared] = effects["nu"]
        drawn = {**sampled, **effects, "nu": nu, **self.spreads.complete(sampled, rng)}
        drawn["theta"] = pairs.merit(effects["theta"], effects["gamma"], drawn)
        if not pairs.panels:
            del drawn["gamma"]
        if pairs.private.any() or pairs.extra_votes:
            nu[:, pairs.assessor[pairs.private]] = 0
            rest = pair_means - self._per_pair(drawn)
            total = variances.of_pairs(pairs.repeats, pairs.private)
            own = _part_of(rest, variances.assessor * pairs.private, total, rng)
            nu[:, pairs.assessor[pairs.private]] = own[:, pairs.private]
            if pairs.extra_votes:
                total = variances.of_pairs(pairs.repeats, 0)
                drawn["view"] = _part_of(rest - own, variances.pair, total, rng)
        return drawn

    def _per_pair(self, drawn: Arrays) -> Floats:
        pairs = self.pairs
        level = drawn["theta"] - self._fixed(drawn, pairs.credited)
        fixed = self._fixed(drawn, pairs.covariates)
        if pairs.panels and not pairs.ranks_gamma:
            level = level + drawn["gamma"][:, pairs.panel]
        return np.asarray(level[:, pairs.proposal] + drawn["nu"][:, pairs.assessor] + fixed)

    def _fixed(self, drawn: Mapping[str, Any], columns: Floats) -> Any:
        """What the fixed effects add, for columns of the pairs or of the votes."""
        return drawn["coefficient"] @ columns if len(columns) else 0.0

    def per_vote(self, parameters: Arrays) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each vote's latent value."""
        variances, mean = self.spreads.given(parameters), self._per_pair(parameters)
        if self.pairs.extra_votes:
            mean, variance = mean + parameters["view"], variances.vote
        else:
            variance = variances.of_pairs(1, 0)
        pair = self.pairs.pair_of_vote
        sd = np.broadcast_to(np.sqrt(variance), mean.shape)[:, pair]
        return mean[:, pair] + self._fixed(parameters, self.pairs.covariate_gaps), sd


def _part_of(total: Floats, variance: Floats, of_total: Floats, rng: np.random.Generator) -> Floats:
    """One of several independent normal terms, given their total."""
    share = variance / of_total
    return np.asarray(rng.normal(share * total, np.sqrt(variance * (1 - share))))
