"""A fitted model: its chains, and the stream of draws that its ranks come from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ermodel.arrays import Arrays
from ermodel.families.base import Model
from ermodel.parallel import thread_map
from ermodel.sampling.extension import Chains, converge
from ermodel.sampling.plan import Plan
from ermodel.sampling.settings import Settings
from ermodel.sampling.stream import Stream, chunked

PARAMETER_STREAM, PREDICTION_STREAM = 4, 5  # the numbers of the seed's random streams


def sample(model: Model, settings: Settings) -> "Posterior":
    """Run the chains until they converge, by the first plan that works."""
    plan = Plan.first(model, settings)
    chains = converge(plan.sampler, replaceable=plan.method == "metropolis")
    if other := plan.after(chains):
        plan, chains = other, converge(other.sampler, earlier=chains.diagnostics.rounds)
    return Posterior(plan, Chains(chains.run, replace(chains.diagnostics, reason=plan.reason)))


def restore(model: Model, settings: Settings, chains: Chains) -> "Posterior":
    """The posterior with chains that were made earlier."""
    return Posterior(Plan.behind(chains, model, settings), chains)


@dataclass(frozen=True, eq=False)
class Posterior:
    plan: Plan
    chains: Chains

    @property
    def model(self) -> Model:
        return self.plan.model

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @cached_property
    def stream(self) -> Stream:
        return self.plan.stream(self.chains)

    def parameters(self) -> Arrays:
        """Every parameter as (chain, draw, ...), one draw for each of the stored ones."""
        run = self.chains.run
        sampled, total = run.flat(), int(np.prod(run.shape))
        parts = list(chunked(self.model, total))

        def draw(number: int) -> Arrays:
            rows = {name: values[parts[number]] for name, values in sampled.items()}
            return self.model.parameters(rows, self.settings.rng(PARAMETER_STREAM, number))

        whole: Arrays = {}
        for part, chunk in zip(parts, thread_map(draw, range(len(parts))), strict=True):
            for name, values in chunk.items():
                if name not in whole:
                    whole[name] = np.empty((total, *values.shape[1:]), values.dtype)
                whole[name][part] = values
        return {name: v.reshape(*run.shape, *v.shape[1:]) for name, v in whole.items()}
