"""The steps from each proposal's average grade to the grade that its effect stands for."""

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.panel.base import PanelModel
from ermodel.families.panel.pairs import group_means
from ermodel.ranks.rounds import pooled


class Allowances:
    """Each step takes one of the model's terms out of the grades that the model expects.

    A proposal's estimated grade is what the average assessor of the average panel is expected to
    give it. `means` are the posterior means of the parameters, as a single draw.
    """

    def __init__(self, model: PanelModel, means: Arrays) -> None:
        self.model, self._means, pairs = model, means, model.pairs
        self.one_off = np.bincount(pairs.proposal, pairs.private)
        # One noise for all, so that a better effect is always a better grade.
        self._noise = float(np.sqrt(np.mean(model.per_vote(means)[1] ** 2)))
        nu, proposal = means["nu"][0], pairs.votes.proposal
        self._level = nu.mean()
        # The leniency of someone who read one proposal is only more luck in that vote.
        known = ~pairs.private[pairs.pair_of_vote]
        self._terms = {"leniency": known * (nu[pairs.votes.assessor] - nu.mean())}
        if pairs.panels and not pairs.ranks_gamma:
            gamma = means["gamma"][0][pairs.panel]
            self._level += gamma.mean()
            self._terms["panel"] = (gamma - gamma.mean())[proposal]
        if pairs.matrix:
            columns = pairs.matrix.columns - pairs.credited[:, proposal]
            self._terms["adjusted"] = means["coefficient"][0] @ columns

    def grade(self, effects: Floats) -> Floats:
        """On the user's scale."""
        expected = self.model.grades.expected(self._means, effects + self._level, self._noise)
        return self.model.pairs.votes.scale.upward(expected)

    def steps(self, effects: Floats) -> Arrays:
        """Each proposal's average after each allowance. The last, for chance, gives `grade`."""
        votes = self.model.pairs.votes
        latent = effects[votes.proposal] + sum(self._terms.values())
        residual, after = votes.grade - self.grade(latent), {}
        for name, term in self._terms.items():
            latent = latent - term
            means = group_means(votes.proposal, self.grade(latent) + residual)
            after[name] = pooled(means, self.model.classes)
        return after | {"chance": self.grade(effects)}
