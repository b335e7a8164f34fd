"""The centre and spread that a league or a survey was fitted with."""

from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families.league.hierarchy import Hierarchy
from ermodel.families.league.population import Population
from ermodel.ranks.measures import rankability
from ermodel.results.coefficients import ENDS, coefficient_table, in_words, summary
from ermodel.results.plans.next import next_visits
from ermodel.results.ranking import Ranking
from ermodel.sampling.posterior import PARAMETER_STREAM

POINTS = 50  # at which the centre is given, unless the user names sizes
QUANTILES = 4000  # that stand for a normal posterior


class CentredRanking(Ranking):
    """Units that were pooled towards a fitted centre."""

    has_centre = True

    @property
    def depends_on_size(self) -> bool:
        return self._hierarchy.matrix.depends_on_size

    @property
    def background(self) -> list[str]:
        *described, diagnostics = super().background
        terms = in_words(self.coefficient_draws(), self.settings.level)
        return [*described, *terms, *self._fitted, diagnostics]

    def centre(self, sizes: Any = None) -> pd.DataFrame:
        """The fitted centre and spread at each size, by default across the table's range.

        `centre` is on the scale of `estimate`, and `spread` is τ on the scale of `effect`; each is
        a median with an interval of the fit's `level`. Nine in ten true values at that size lie
        between `range_low` and `range_high`.
        """
        model, sizes = self._hierarchy, self._sizes(sizes)
        z = model.data.size_scale(np.nan_to_num(sizes, nan=1))
        prior = self._population.at(model.matrix.at(z))
        mean, tau = np.broadcast_arrays(prior.mean, prior.tau)
        natural = model.likelihood.natural
        reach = model.tails.quantile(0.95) * np.median(tau, axis=0)
        low, high = np.sort(natural(np.median(mean, axis=0) + np.outer([-1, 1], reach)), axis=0)
        level = self.settings.level
        columns = {**summary("centre", natural(mean), level), **summary("spread", tau, level)}
        return pd.DataFrame({"size": sizes, **columns, "range_low": low, "range_high": high})

    @property
    def coefficients(self) -> pd.DataFrame:
        """β, τ and any δ or scatter, on the scale of `effect`: medians with their intervals.

        The terms of `adjust` are in the user's direction, for one unit of their columns.
        """
        terms, population = self._hierarchy.coords["term"], self._population
        others = {n: v for n, v in vars(population).items() if n != "beta" and v is not None}
        draws = dict(zip(terms, population.beta.T, strict=True)) | self.coefficient_draws()
        draws |= {name: own[:, 0] for name, own in others.items()}
        return coefficient_table(draws, self.settings.level)

    def coefficient_draws(self) -> Arrays:
        """Draws of each term of `adjust`. Those of different terms are not joint."""
        model = self._hierarchy
        if not (known := model.data.adjustment):
            return {}
        draws = dict(zip(model.matrix.names, model.sign * self._population.beta.T, strict=True))
        scores = ndtri((np.arange(QUANTILES) + 0.5) / QUANTILES)
        normals = zip(known.within, known.coefficient, np.diag(known.covariance), strict=True)
        draws |= {name: mode + np.sqrt(variance) * scores for name, mode, variance in normals}
        return {name: draws[name] / scale for name, scale in known.scales.items()}

    @property
    def rankability(self) -> float:
        """The share of the spread about the centre that is real: τ² / (τ² + median noise²)."""
        model = self._hierarchy
        draws = vars(self._population).values()
        typical = Population(*(v if v is None else np.median(v, 0, keepdims=True) for v in draws))
        if not typical.tau.any():
            return 0.0
        prior = typical.at(model.matrix)
        return rankability(
            float(np.median(prior.tau)) ** 2, model.likelihood.sampling_variances(prior)
        )

    @cached_property
    def _fitted(self) -> list[str]:
        """The centre and the spread in sentences."""
        model, ends, level = self._hierarchy, self.centre().iloc[[0, -1]], self.settings.level
        lines = [
            f"Centre: {_figures(ends, 'centre', self.depends_on_size, level)}.",
            f"Spread of the effects: {_figures(ends, 'spread', model.data.widening, level)}.",
        ]
        if model.no_spread:
            lines[1] = f"The method finds no real differences: {self._why_all_alike()}."
        if len(model.centres) > 1:
            lines.append("Akaike weights: line {:.2f}, quadratic {:.2f}.".format(*model.akaike))
        return lines

    def _why_all_alike(self) -> str | None:
        model, noun = self._hierarchy, self.data.units.noun
        if (tied := super()._why_all_alike()) or not model.no_spread:
            return tied
        by_size = self.depends_on_size and not model.matrix.in_tau.any()
        rest = "size alone would decide" if by_size else f"all {noun}s tie"
        return f"the spread between {noun}s is estimated as zero, so {rest}"

    def _exact_effects(self) -> Floats | None:
        return self._hierarchy.exact_effects

    @cached_property
    def _population(self) -> Population:
        sampled = self.posterior.chains.run.flat()
        return self._hierarchy.population(sampled, self.settings.rng(PARAMETER_STREAM))

    @property
    def _hierarchy(self) -> Hierarchy:
        return cast(Hierarchy, self.posterior.model)

    def _sizes(self, given: Any) -> Floats:
        if given is None:
            columns = self.spec.columns(self.data)
            own = columns.get("size", columns.get("effort", np.full(1, np.nan)))
            return np.geomspace(own.min(), own.max(), POINTS) if np.ptp(own) > 0 else own[:1]
        sizes = np.asarray(pd.to_numeric(np.ravel(given), errors="coerce"), dtype=float)
        if not (len(sizes) and (np.isfinite(sizes) & (sizes > 0)).all()):
            raise InputError(f"sizes must be numbers above zero, not {given!r}.")
        return sizes


class SitesRanking(CentredRanking):
    """Survey sites ranked by their counts. Their centre is constant."""

    next_reviews = next_visits


def _figures(ends: pd.DataFrame, name: str, by_size: bool, level: float) -> str:
    """A figure with any interval, at the smallest and largest size if it depends on size."""
    texts = []
    for size, value, low, high in ends[["size", *(name + end for end in ENDS)]].to_numpy():
        form = f",.{max(1 - int(np.floor(np.log10(high - low or abs(value) / 10 or 1))), 0)}f"
        interval = f" ({100 * level:g}%: {low:{form}} to {high:{form}})" if high > low else ""
        texts.append(f"{value:{form}}{interval}" + (f" at size {size:,.10g}" if by_size else ""))
    return "; ".join(dict.fromkeys(texts))
