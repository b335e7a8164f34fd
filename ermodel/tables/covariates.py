"""The columns that a fit adjusts for, and the terms of a regression that they make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ermodel.arrays import Arrays, Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.text.wording import counted, listing, option, quoted

NEGLIGIBLE = 1e-9  # a variance, as a share of the term's own, that is mere rounding
SPARE_UNITS = 3  # beyond the terms that only differ between units: for the level and the spread
TAKEN = ("level", "slope", "curvature", "tau", "delta", "scatter")  # other coefficients' names


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, with 1 and 0 for yes and no; or else positions in `levels`. NaN is no value."""

    values: Floats
    levels: tuple[str, ...] = ()

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows])

    def terms(self, name: str) -> Iterator[tuple[str, Floats]]:
        """The column itself, or an indicator of each level in use but the first."""
        if not self.levels and np.ptp(self.values):
            yield f"{name} (column)" if name in TAKEN else name, self.values
        for code in self._in_use[1:]:
            yield f"{name}[{self.levels[code]}]", 1.0 * (self.values == code)

    def describe(self, name: str) -> str:
        if self.levels:
            return f"{name} (against {self.levels[self._in_use[0]]})"
        return f"{name} ({'yes or no' if np.isin(self.values, (0, 1)).all() else 'a number'})"

    @property
    def _in_use(self) -> Ints:
        return np.unique(self.values if self.levels else []).astype(np.intp)


Columns = Mapping[str, Column]


def taken(columns: Columns, rows: Ints | Bools) -> dict[str, Column]:
    return {name: column.take(rows) for name, column in columns.items()}


def hashed(columns: Columns) -> tuple[list[object], list[Floats]]:
    """The words and the arrays that the columns add to a table's digest, in any order of theirs."""
    names = sorted(columns)
    return [[name, columns[name].levels] for name in names], [columns[n].values for n in names]


@dataclass(frozen=True, eq=False)
class Terms:
    """Centred columns of a regression, each divided by its `scale`."""

    names: tuple[str, ...]
    values: Floats  # (terms, rows)
    scale: Floats  # the SD; or for two values half their gap, so that a rare one is not magnified
    unit: Ints  # per row

    @classmethod
    def of(cls, columns: Columns, unit: Ints) -> Self:
        terms = dict(term for name, column in columns.items() for term in column.terms(name))
        values = np.array(list(terms.values())).reshape(-1, len(unit))
        scale = np.array([_scale(own) for own in values])
        values -= values.mean(axis=1, keepdims=True)
        values /= scale[:, None]
        return cls(tuple(terms), values, scale, unit)

    @cached_property
    def means(self) -> Floats:
        """As (terms, units)."""
        rows = np.bincount(self.unit)
        sums = [np.bincount(self.unit, own) for own in self.values]
        return np.asarray(np.reshape(sums, (-1, len(rows))) / rows)

    @cached_property
    def within(self) -> Bools:
        """Which terms vary within units."""
        return np.asarray(np.diag(self._products[1]) > NEGLIGIBLE * np.diag(self._products[0]))

    def named(self, chosen: Bools, values: Floats) -> Arrays:
        """The chosen terms' entries of `values`, by name."""
        return {self.names[k]: values[k] for k in np.flatnonzero(chosen)}

    def check(self, source: str, noun: str) -> None:
        """Refuse terms whose coefficients the data cannot tell apart."""
        total, inside = self._products
        leave = f"Leave a column out of {option('adjust')}, or merge levels."
        if (between := int((~self.within).sum())) > max(self.means.shape[1] - SPARE_UNITS, 0):
            raise InputError(
                f"{source}: {counted(self.means.shape[1], noun)} are too few to estimate "
                f"{counted(between, 'term')} that only differ between them. {leave}"
            )
        for products, chosen, where in (
            (total, np.ones(len(total), dtype=bool), ""),
            (inside, self.within, f" within each {noun}"),
        ):
            if tied := _collinear(products[np.ix_(chosen, chosen)]):
                names = np.array(self.names)[chosen][tied].tolist()
                raise InputError(
                    f"{source}: {quoted(names)} are collinear. One follows from the rest{where}, "
                    f"so their effects cannot be told apart. {leave}"
                )

    def describe(self, noun: str) -> list[str]:
        """Sentences on how each coefficient is estimated, and what that assumes."""
        names, lines = np.array(self.names, dtype=object), []
        if self.within.any():
            lines.append(f"Estimated from contrasts within {noun}s: {listing(names[self.within])}.")
        if not self.within.all():
            lines.append(
                f"Constant within {noun}s, so estimated between them: "
                f"{listing(names[~self.within])}. That assumes that {noun}s which differ in these "
                "are equally good on average; any real difference between them is taken out too."
            )
        return lines

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        """The terms' sums of squares and products: in all, and about their units' means."""
        total = self.values @ self.values.T
        return total, total - (self.means * np.bincount(self.unit)) @ self.means.T


@dataclass(frozen=True, eq=False)
class Adjustment:
    """What a league or a survey keeps of its terms. All are standardised; none is of one row."""

    scales: dict[str, float]  # of every term
    between: Arrays  # each unit's value of the terms that are constant within units
    # Of the other terms: the normal posterior of their coefficients, in the user's direction, and
    # as (terms, units) how far each unit's own result is raised by one more of a coefficient.
    coefficient: Floats
    covariance: Floats
    loadings: Floats
    notes: tuple[str, ...] = ()

    @property
    def within(self) -> list[str]:
        return [name for name in self.scales if name not in self.between]


def _scale(values: Floats) -> float:
    low, high = values.min(), values.max()
    return float((high - low) / 2 if ((values == low) | (values == high)).all() else values.std())


def _collinear(products: Floats) -> list[int]:
    """The terms of one linear relation, if there is any."""
    if not products.size:
        return []
    sd = np.sqrt(np.diag(products))
    variances, directions = np.linalg.eigh(products / np.outer(sd, sd))
    involved = np.flatnonzero(np.abs(directions[:, 0]) > 1e-3)
    return involved.tolist() if variances[0] < NEGLIGIBLE else []
