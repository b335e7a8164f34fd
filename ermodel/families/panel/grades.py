"""How a latent normal value becomes a grade: as it is, or cut into ordered classes."""

from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families import noise
from ermodel.families.panel.pairs import Pairs

MAX_ORDINAL_GRADES = 101


class Grades:
    """Normal grades. Latent values are measured from the grades' centre."""

    ordinal = False

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs

    def log_likelihood(self, parameters: Arrays, mean: Floats, sd: Floats) -> Floats:
        gap = (self.pairs.vote_grade - self.pairs.centre - mean) / sd
        return np.asarray(-(gap**2) / 2 - np.log(sd * np.sqrt(2 * np.pi)))

    def graded(self, parameters: Arrays, latent: Floats) -> Floats:
        return latent + self.pairs.centre

    def expected(self, parameters: Arrays, mean: Floats, sd: float) -> Floats:
        """The mean grade of latent values with each `mean`, given one draw of the parameters."""
        return mean + self.pairs.centre


class OrdinalGrades(Grades):
    """A cut-point between each two grades that were used; the unused ones leave no trace."""

    ordinal = True

    def __init__(self, pairs: Pairs) -> None:
        super().__init__(pairs)
        self.used, self.level = np.unique(pairs.vote_grade, return_inverse=True)
        if len(self.used) > MAX_ORDINAL_GRADES:
            raise InputError(
                f"There are {len(self.used):,} different grades, and the ordinal likelihood takes "
                f"at most {MAX_ORDINAL_GRADES}. Grades that fine suit the normal likelihood."
            )

    def log_likelihood(self, parameters: Arrays, mean: Floats, sd: Floats) -> Floats:
        return np.asarray(log_between(*self._bounds(parameters, mean, sd), np))

    def graded(self, parameters: Arrays, latent: Floats) -> Floats:
        level = np.zeros(latent.shape, dtype=int)
        for cut in (parameters["cut_points"] - self.pairs.centre).T:
            level += latent > cut[:, None]
        return np.asarray(self.used[level])

    def expected(self, parameters: Arrays, mean: Floats, sd: float) -> Floats:
        cuts = parameters["cut_points"][0] - self.pairs.centre
        return np.asarray(self.used[0] + ndtr((mean[:, None] - cuts) / sd) @ np.diff(self.used))

    def latent(self, sampled: Arrays, mean: Floats, sd: Floats, rng: np.random.Generator) -> Floats:
        """Draw each vote's latent value from between its cut-points."""
        low, high = self._bounds(sampled, mean, sd)
        side = np.where(low + high > 0, -1.0, 1.0)  # mirror into the left tail, where Φ is precise
        one, other = ndtr(side * low), ndtr(side * high)
        inside = ndtri(one + noise.uniform(low.shape, rng) * (other - one))
        return np.asarray(mean + sd * np.clip(side * inside, low, high))

    def _bounds(self, parameters: Arrays, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
        cuts = parameters["cut_points"] - self.pairs.centre
        cuts = np.pad(cuts, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        return (cuts[:, self.level] - mean) / sd, (cuts[:, self.level + 1] - mean) / sd


def log_between(low: Any, high: Any, xp: Any) -> Any:
    """log(Φ(high) − Φ(low)), safe in both tails; `xp` is NumPy or PyTensor."""
    near, far = xp.minimum(high, -low), xp.minimum(low, -high)
    if xp is np:
        log_near = log_ndtr(near)
        return log_near + np.log(-np.expm1(log_ndtr(far) - log_near))
    # erfc underflows beyond 37 standard deviations; from there the leading term will do.
    shift = xp.maximum(-35 - near, 0)
    to_near, to_far = (xp.erfc(-(end + shift) * 0.5**0.5) for end in (near, far))
    return xp.log((to_near - to_far) / 2) + shift * (near + shift / 2)
