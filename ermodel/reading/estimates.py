"""League tables of estimates: with standard errors, as means with SDs, or as individuals."""

import math
from statistics import NormalDist

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.measures import Entries, Groups
from ermodel.tables.account import Account
from ermodel.tables.league import League
from ermodel.tables.scale import Best
from ermodel.tables.units import Units
from ermodel.tables.wording import counted, option

# The units, each one's estimate, standard error and size, and how those came about.
Summary = tuple[Units, Floats, Floats, Floats | None, str]
_ASK = (
    f"Name a column of standard errors with {option('se')}, an interval's limits with "
    f"{option('lower')} and {option('upper')}, or {option('sd')} and {option('size')}."
)
LOPSIDED = 1.5  # the typical ratio of the two arms beyond which intervals are not normal ones


def read_estimates(entries: Entries, best: Best, confidence: float) -> League:
    """A league with the normal likelihood."""
    values = entries.cells("estimate").numbers(percent=True)
    usable = entries.present("estimate", values)
    if "se" in entries.columns:
        summary = _with_se(entries, values, entries.positive("se", usable, percent=True), usable)
    elif "lower" in entries.columns:
        summary = _with_se(
            entries, values, _from_limits(entries, values, usable, confidence), usable
        )
    else:
        summary = (_with_sd if "sd" in entries.columns else _pooled)(entries, values, usable)
    units, observed, se, size, how = summary
    account = Account(entries.source, (f"{counted(len(units), 'unit')}, {how}.",))
    return League(units, "normal", observed, se, size, None, best, account)


def _from_limits(entries: Entries, values: Floats, usable: Bools, confidence: float) -> Floats:
    """The standard errors behind normal intervals."""
    below, above = (
        sign * (entries.cells(role).numbers(percent=True) - values)
        for role, sign in (("lower", -1), ("upper", 1))
    )
    entries.cells("estimate").refuse(
        usable & ~((below >= 0) & (above >= 0) & (below + above > 0)),
        f"is not within an interval from {option('lower')} to {option('upper')}. Correct it.",
    )
    if (np.maximum(below, above) > LOPSIDED * np.minimum(below, above))[
        usable
    ].sum() > usable.sum() / 2:
        raise InputError(
            f"{entries.source}: most intervals are lopsided, so they give no standard error. For "
            f"ratios, give the logarithms of all three columns; for counts, use {option('events')}."
        )
    entries.roster.log.notes.append(f"The limits were read as {100 * confidence:g}% intervals.")
    return (below + above) / (2 * NormalDist().inv_cdf((1 + confidence) / 2))


def _with_se(entries: Entries, values: Floats, se: Floats, usable: Bools) -> Summary:
    entries.check_one_row_each()
    size = entries.positive("size", usable) if "size" in entries.columns else None
    entries.check_sums(*([values, se] if size is None else [size]))
    groups = entries.groups(usable)
    sizes = None if size is None else groups.value(size)
    how = "each with an estimate and its standard error"
    return groups.units, groups.value(values), groups.value(se), sizes, how


def _with_sd(entries: Entries, values: Floats, usable: Bools) -> Summary:
    if "size" not in entries.columns:
        raise InputError(f"{option('sd')} needs {option('size')}, the number behind each mean.")
    entries.check_one_row_each()
    size = entries.positive("size", usable, whole=True)
    cells = entries.cells("sd")
    sd = np.where(size == 1, 0, cells.numbers(percent=True))  # one individual has no SD
    cells.refuse(usable & ~(sd >= 0), "is not a standard deviation. Give one of zero or more.")
    entries.check_sums(size)
    groups = entries.groups(usable)
    sizes = groups.value(size)
    pooled = _pooled_sd(entries, (sizes - 1) * groups.value(sd) ** 2, sizes)
    how = f"each with a mean; the pooled SD within units is {pooled:.4g}"
    return groups.units, groups.value(values), pooled / np.sqrt(sizes), sizes, how


def _pooled(entries: Entries, values: Floats, usable: Bools) -> Summary:
    """One row for each individual."""
    groups = entries.groups(usable)
    counts = groups.sizes
    if counts.max() < 2:
        raise InputError(
            f"{entries.source} has one estimate for each unit, and nothing that says how precise "
            f"it is. {_ASK} Or give a row for each individual."
        )
    if entries.rows_per_unit < 1.5:  # far likelier a table of means with a few units twice
        entries.check_one_row_each(f" {_ASK}")
    if not (values < 0).any():  # with both signs, some value is often the sum of the rest
        entries.check_sums(values)
    means = groups.sum(values) / counts
    deviations = np.zeros(len(values))
    deviations[groups.rows] = values[groups.rows] - means[groups.unit]
    rounding = np.abs(deviations) < 1e-13 * np.abs(values)
    pooled = _pooled_sd(entries, groups.sum(np.where(rounding, 0, deviations) ** 2), counts)
    size = _stated_sizes(entries, groups, usable) if "size" in entries.columns else counts
    individuals = counted(len(groups.rows), "individual")
    how = f"from {individuals}; the pooled SD within units is {pooled:.4g}"
    return groups.units, means, pooled / np.sqrt(counts), size, how


def _stated_sizes(entries: Entries, groups: Groups, usable: Bools) -> Floats:
    size = entries.positive("size", usable)
    sizes = groups.value(size)
    if (size[groups.rows] != sizes[groups.unit]).any():  # then the rows are not individuals
        entries.check_one_row_each(f" {_ASK}")
    return sizes


def _pooled_sd(entries: Entries, squares: Floats, sizes: Floats) -> float:
    if not squares.any():
        raise InputError(
            f"{entries.source} shows no variation within any unit, so it does not say how precise "
            f"the estimates are. {_ASK}"
        )
    return math.sqrt(math.fsum(squares) / (sizes - 1).sum())
