"""The one place that chooses how a model is sampled, and how its ranks are computed."""

from dataclasses import dataclass
from functools import cached_property

from ermodel.families.base import Algorithm, Model
from ermodel.sampling.chained import Chained
from ermodel.sampling.direct import Direct
from ermodel.sampling.extension import Chains
from ermodel.sampling.importance import Importance
from ermodel.sampling.metropolis import Metropolis
from ermodel.sampling.nuts import Nuts
from ermodel.sampling.quadrature import Quadrature
from ermodel.sampling.sampler import Sampler
from ermodel.sampling.settings import Settings
from ermodel.sampling.stream import Independent, Stream, Weighted

MANY_UNITS = 200  # beyond which a league's density is most of its cost
REASONS = {
    "direct": "the method needs no Markov chain",
    "metropolis": "only a few parameters are left once the effects are integrated out",
    "nuts": "the model has many parameters that cannot be integrated out",
}


@dataclass(frozen=True, eq=False)
class Plan:
    model: Model
    settings: Settings
    method: Algorithm
    reason: str

    @classmethod
    def first(cls, model: Model, settings: Settings) -> "Plan":
        own = cls(model, settings, model.sampler, REASONS[model.sampler])
        if model.sampler == "metropolis" and settings.sampler == "nuts":
            return own.under_nuts("it was asked for")
        if model.fallback and settings.initial_values:
            return own.under_nuts("only that form of the model takes initial values")
        return own

    @classmethod
    def behind(cls, chains: Chains, model: Model, settings: Settings) -> "Plan":
        """The plan that made these chains."""
        own = cls(model, settings, model.sampler, chains.diagnostics.reason)
        return own.under_nuts(own.reason) if chains.diagnostics.sampler == "nuts" else own

    def after(self, chains: Chains) -> "Plan | None":
        """What to try next, if this plan's chains will not do."""
        if self.method != "metropolis":
            return None
        if chains.diagnostics.rounds[-1].hopeless:
            return self.under_nuts("the fast sampler mixed too slowly")
        if not self.model.trusts(chains.run.flat()):
            return self.under_nuts("the fast form of the model was not precise enough")
        return None

    def under_nuts(self, reason: str) -> "Plan":
        return Plan(self.model.fallback or self.model, self.settings, "nuts", reason)

    @cached_property
    def sampler(self) -> Sampler:
        if self.method == "direct":
            return Direct(self.model.independent, self.settings)
        if self.method == "nuts":
            return Nuts(lambda: self.model.pymc, self.settings, self.model.traps)
        return Metropolis(self._importance, self.settings)

    def stream(self, chains: Chains) -> Stream:
        """Ranks come from the chains only where nothing else can integrate the model."""
        model = self.model
        if model.final or model.sampler == "nuts":
            return Chained(model, chains, None if model.final else self.sampler)
        if model.sampler == "direct":
            return Independent(model)
        if model.jointly_normal:
            return Quadrature(model, self._importance, self.settings.quiet)
        return Weighted(model, self._importance)

    @cached_property
    def _importance(self) -> Importance:
        dear = not self.model.jointly_normal and self.model.work > MANY_UNITS
        return Importance(lambda: self.model.pymc, self.model.batch, dear)
