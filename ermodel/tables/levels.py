"""The level of an interval."""

from numbers import Real

from ermodel.errors import InputError

USUAL = 0.9


def checked_level(level: object) -> float:
    if not (isinstance(level, Real) and 0.5 < float(level) < 1):
        raise InputError(f"level must be above 0.5 and below 1, such as 0.95, not {level!r}.")
    return float(level)


def ends_of(level: float) -> tuple[float, float]:
    """The quantiles between which an equal-tailed interval lies."""
    return round((1 - level) / 2, 12), round((1 + level) / 2, 12)
