"""A large call's likelihood, as a Chebyshev interpolant over the spreads that are plausible.

The likelihood is −(n·log v + D + Q / v) / 2, where v is a vote's variance, and D and Q depend only
on the other variances' ratios to v. Both are very smooth in the logarithms of those ratios, so a
few dozen exact values fix them. The box grows until its edges hold next to no probability, and the
degrees rise until the last coefficients are negligible.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from ermodel.arrays import Floats, Ints
from ermodel.families.panel.pairs import Pairs, group_means
from ermodel.families.panel.spreads import Spreads, Variances
from ermodel.parallel import thread_map

ExactTerms = Callable[[Variances], tuple[Floats, Floats]]  # D and Q, where v is 1

# The panels' ratio comes last, since one factorisation gives the terms at all of its values.
RATIOS = ("proposal", "assessor", "pair", "panel")
IMPLAUSIBLE = 16  # a fall in log likelihood beyond which a point may be left out of the box
FEWEST_POINTS, MOST_POINTS, PANEL_POINTS, SCANNED = 5, 48, 24, 49  # along an axis


@dataclass(frozen=True, eq=False)
class Axes:
    """The coordinates, log(ratio + offset), and the values that the priors allow."""

    offsets: Floats
    least: Variances
    most: Variances
    votes: int

    def of(self, variances: Variances, xp: Any = np) -> list[Any]:
        ratios = (getattr(variances, name) / variances.vote for name in RATIOS)
        return [xp.log(own + offset) for own, offset in zip(ratios, self.offsets, strict=True)]

    def whole(self) -> Floats:
        """The box, as (2, axes), of all that the priors allow. Unused axes have no width."""
        least = Variances(**vars(self.least) | {"vote": self.most.vote})
        most = Variances(**vars(self.most) | {"vote": self.least.vote})
        return np.array([self.of(least), self.of(most)])

    def profile(self, points: list[Floats], determinant: Floats, misfit: Floats) -> Floats:
        """The log likelihood on a grid, each at the best variance of a vote that is allowed."""
        low, high = self.least.vote, self.most.vote
        for name, offset, x in zip(RATIOS, self.offsets, np.ix_(*points), strict=True):
            if x.size > 1:
                ratio = np.maximum(np.exp(x) - offset, 1e-300)
                low = np.maximum(low, getattr(self.least, name) / ratio)
                high = np.minimum(high, getattr(self.most, name) / ratio)
        vote = np.clip(misfit / self.votes, low, high)
        height = -(self.votes * np.log(vote) + determinant + misfit / vote) / 2
        return np.where(low <= high * (1 + 1e-9), height, -np.inf)


@dataclass(frozen=True, eq=False)
class Surface:
    axes: Axes
    box: Floats
    coefficients: Floats  # of D and of log Q, with an axis for each ratio

    def log_likelihood(self, variances: Variances) -> Any:
        """In PyTensor. Outside the box it falls faster than the likelihood itself can rise."""
        from ermodel.families.imports import pt

        value, outside = self.coefficients, 0.0
        for x, (low, high), size in zip(
            self.axes.of(variances, pt), self.box.T, self.coefficients.shape, strict=False
        ):
            value = value.reshape((size, -1))
            if size > 1:
                inside = pt.clip(x, low + 1e-12, high - 1e-12)
                outside += pt.abs(x - inside)
                basis = pt.cos(np.arange(size) * pt.arccos(2 * (inside - low) / (high - low) - 1))
                fixed = isinstance(value, np.ndarray)
                value = basis @ value if fixed else (basis[:, None] * value).sum(axis=0)
        determinant, log_misfit = value.reshape((2,))
        deviance = self.axes.votes * pt.log(variances.vote) + determinant
        return -(deviance + pt.exp(log_misfit) / variances.vote) / 2 - self.axes.votes * outside

    def plausible(self, fall: float) -> Floats:
        """The box around the points whose log likelihood is within `fall` of the highest."""
        sizes = self.coefficients.shape[:-1]
        unit = [np.linspace(-1, 1, SCANNED if size > 1 else 1) for size in sizes]
        unit[-1] = unit[-1][::4]
        values = _along_axes(
            [chebvander(u, n - 1) for u, n in zip(unit, sizes, strict=True)], self.coefficients
        )
        points = _within(self.box, unit)
        height = self.axes.profile(points, values[..., 0], np.exp(values[..., 1]))
        found = np.nonzero(height >= height.max() - fall)
        ends = [
            x.take([at.min() - 1, at.max() + 1], mode="clip")
            for x, at in zip(points, found, strict=True)
        ]
        return np.transpose(ends)

    def errors(self) -> Floats:
        """Of the log likelihood, from cutting the series off along each axis."""
        sizes = np.abs(self.coefficients) @ [0.5, self.axes.votes / 2]
        tails = [np.moveaxis(sizes, axis, 0)[-2:] for axis in range(sizes.ndim)]
        return np.array(
            [
                max(tail[0].sum() / decay**2, tail[1].sum() / decay) if len(tail) > 1 else 0.0
                for tail, decay in zip(tails, _decay(self.box), strict=True)
            ]
        )


def fit_surface(terms: ExactTerms, pairs: Pairs, spreads: Spreads) -> Surface:
    loads = [np.bincount(own, pairs.repeats).max() for own in (pairs.proposal, pairs.assessor)]
    offsets = 1 / np.array([*loads, pairs.repeats.max(), len(pairs.vote_grade)])
    axes = Axes(offsets, *spreads.extremes(), len(pairs.vote_grade))
    whole, tolerance = axes.whole(), 2e-4 * np.clip(pairs.proposals / 40, 1, 250)
    whole[1, -1] = whole[1, -1] if pairs.panels else whole[0, -1]
    reach = 8 / np.sqrt([pairs.proposals, len(pairs.shared) + 1, pairs.extra_votes + 1, 1e-9])
    box = (axes.of(_guess(pairs, axes)) + np.outer([-1, 1], 0.3 + reach)).clip(*whole)
    sizes = np.where(whole[1] > whole[0], [FEWEST_POINTS] * 3 + [PANEL_POINTS], 1)
    for _ in range(40):
        surface = _interpolated(terms, axes, box, sizes)
        errors, needed = surface.errors(), surface.plausible(IMPLAUSIBLE)
        cut_off = np.isclose(needed, box) & ~np.isclose(box, whole)
        if not cut_off.any() and ((errors <= tolerance) | (sizes == MOST_POINTS)).all():
            return surface
        roomy = surface.plausible(1.5 * IMPLAUSIBLE + float(errors.sum()))
        new = np.where(cut_off, box + [[-1], [1]] * np.ptp(box, axis=0), roomy).clip(*whole)
        new[:, -1] = whole[:, -1]
        if not cut_off.any():
            # The error is about a constant over the decay to the power of the points.
            excess = np.log(2 * errors / tolerance + 1e-300) + sizes * np.log(_decay(box))
            wanted = np.ceil(excess / np.log(_decay(new))).clip(FEWEST_POINTS, MOST_POINTS)
            sizes = np.where(sizes > 1, wanted.astype(int), 1)
        box = new
    raise RuntimeError("The likelihood could not be interpolated. Please report this call.")


def _interpolated(terms: ExactTerms, axes: Axes, box: Floats, sizes: Ints) -> Surface:
    unit = [chebpts1(size) for size in sizes]
    *dear, panel = (
        (np.exp(x) - offset).clip(0)
        for x, offset in zip(_within(box, unit), axes.offsets, strict=True)
    )

    def exact(ratios: tuple[float, ...]) -> Floats:
        given = dict(zip(RATIOS, [*ratios, panel], strict=True))
        determinant, misfit = terms(Variances(vote=1.0, **given))
        return np.column_stack([determinant, np.log(misfit)])

    values = np.reshape(list(thread_map(exact, product(*dear))), (*sizes, 2))
    inverses = [np.linalg.inv(chebvander(u, len(u) - 1)) for u in unit]
    return Surface(axes, box, _along_axes(inverses, values))


def _along_axes(matrices: list[Floats], values: Floats) -> Floats:
    for axis, matrix in enumerate(matrices):
        values = np.moveaxis(np.tensordot(matrix, values, (1, axis)), 0, axis)
    return values


def _within(box: Floats, unit: Sequence[Floats]) -> list[Floats]:
    return [low + (u + 1) / 2 * (high - low) for u, (low, high) in zip(unit, box.T, strict=True)]


def _decay(box: Floats) -> Floats:
    """The least factor by which coefficients shrink, as no pole is within 2.5 of the real line."""
    half = np.maximum(np.ptp(box, axis=0) / 2, 1e-6)
    return np.asarray((2.5 + np.hypot(2.5, half)) / half)


def _guess(pairs: Pairs, axes: Axes) -> Variances:
    """Rough variances, from how the grades scatter within proposals and within assessors."""
    total = pairs.grade.var()

    def between(group: Ints) -> float:
        gaps = pairs.grade - group_means(group, pairs.grade)[group]
        spare = len(group) - group.max() - 1
        return float(max(total - gaps @ gaps / spare if spare else 0, total / 20))

    proposal, assessor = between(pairs.proposal), between(pairs.assessor)
    vote = max(total - proposal - assessor, total / 20)
    rough = Variances(vote, vote / 10, assessor, proposal, total)
    least, most = vars(axes.least), vars(axes.most)
    return Variances(**{n: np.clip(v, least[n], most[n]) for n, v in vars(rough).items()})
