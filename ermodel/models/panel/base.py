"""What the forms of the panel model have in common."""

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.models.base import Model
from ermodel.models.panel.design import Design
from ermodel.models.panel.grades import Grades
from ermodel.models.panel.spreads import Spreads


class PanelModel(Model):
    """Composed of a design, the spreads, and the way that a latent value becomes a grade."""

    observation = "one vote"
    directed = ("theta", "nu", "gamma", "view")

    def __init__(self, design: Design, spreads: Spreads, grades: Grades) -> None:
        self.design, self.spreads, self.grades = design, spreads, grades
        self.sign = 1 if design.votes.scale.best == "high" else -1
        by_totals = not (grades.ordinal or spreads.heterogeneous)
        self.classes = design.equal_totals() if by_totals else design.equal_grades()
        self.coords = {"assessor": design.votes.assessors, "panel": design.panel_names}
        self.dims = {"nu": ("assessor",), "gamma": ("panel",), "omega": ("unit",)}
        self.dims |= {"view": ("pair",), "cut_points": ("cut",), "grade": ("vote",)}

    def turned(self, parameters: Arrays) -> Arrays:
        turned = super().turned(parameters)
        if self.sign < 0 and "cut_points" in turned:
            turned["cut_points"] = self.design.votes.scale.upward(turned["cut_points"])[..., ::-1]
        return turned

    def observed(self) -> Arrays:
        return {"grade": self.design.votes.grade}

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        return {"grade": self.grades.log_likelihood(parameters, *self._per_vote(parameters))}

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        latent = rng.normal(*self._per_vote(parameters))
        return {"grade": self.design.votes.scale.upward(self.grades.graded(parameters, latent))}

    def _complete(
        self, sampled: Arrays, effects: Arrays, pair_means: Floats, rng: np.random.Generator
    ) -> Arrays:
        """Add what was folded into the noise to `theta`, `gamma` and the shared assessors' `nu`.

        In the result, `theta` is what is ranked.
        """
        design, variances = self.design, self.spreads.given(sampled)
        nu = np.empty((len(effects["theta"]), design.assessors))
        nu[:, design.shared] = effects["nu"]
        drawn = {**sampled, **effects, "nu": nu, **self.spreads.complete(sampled, rng)}
        drawn["theta"] = design.merit(effects["theta"], effects["gamma"])
        if not design.panels:
            del drawn["gamma"]
        if design.private.any() or design.extra_votes:
            nu[:, design.assessor[design.private]] = 0
            rest = pair_means - self._per_pair(drawn)
            total = variances.of_pairs(design.repeats, design.private)
            own = _part_of(rest, variances.assessor * design.private, total, rng)
            nu[:, design.assessor[design.private]] = own[:, design.private]
            if design.extra_votes:
                total = variances.of_pairs(design.repeats, 0)
                drawn["view"] = _part_of(rest - own, variances.pair, total, rng)
        return drawn

    def _per_pair(self, drawn: Arrays) -> Floats:
        design = self.design
        level = drawn["theta"]
        if design.panels and not design.ranks_gamma:
            level = level + drawn["gamma"][:, design.panel]
        return np.asarray(level[:, design.proposal] + drawn["nu"][:, design.assessor])

    def _per_vote(self, parameters: Arrays) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each vote's latent value."""
        variances, mean = self.spreads.given(parameters), self._per_pair(parameters)
        if self.design.extra_votes:
            mean, variance = mean + parameters["view"], variances.vote
        else:
            variance = variances.of_pairs(1, 0)
        pair = self.design.pair_of_vote
        return mean[:, pair], np.broadcast_to(np.sqrt(variance), mean.shape)[:, pair]


def _part_of(total: Floats, variance: Floats, of_total: Floats, rng: np.random.Generator) -> Floats:
    """One of several independent normal terms, given their total."""
    share = variance / of_total
    return np.asarray(rng.normal(share * total, np.sqrt(variance * (1 - share))))
