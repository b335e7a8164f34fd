"""A validated league table."""

from dataclasses import dataclass
from typing import Literal

from ermodel.arrays import Floats
from ermodel.tables.account import Account
from ermodel.tables.digest import digest
from ermodel.tables.scale import Best
from ermodel.tables.units import Units

Likelihood = Literal["normal", "binomial", "poisson"]


@dataclass(frozen=True, eq=False)
class League:
    """One value per unit in every array, in the order of `units`."""

    units: Units
    likelihood: Likelihood
    observed: Floats  # estimates or events, in the user's own direction
    se: Floats | None  # normal only
    size: Floats | None  # None if unknown; Poisson: `expected` unless given
    expected: Floats | None  # Poisson only: an expected number or an exposure
    best: Best
    account: Account
    is_exposure: bool = (
        False  # `expected` is on a scale of its own: estimates are rates, not ratios
    )

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        words = [self.units.words(), self.likelihood, self.best]
        return digest(words, [self.observed, self.se, self.size, self.expected])
