"""The step that every `fit_*` ends with."""

from ermodel.models.base import Spec
from ermodel.results.fit import Data
from ermodel.results.ranking import Ranking
from ermodel.sampling.posterior import Posterior
from ermodel.sampling.settings import Settings


def fit(data: Data, spec: Spec, settings: Settings) -> Ranking:
    return Ranking(data, spec, Posterior(spec.build(data), settings))
