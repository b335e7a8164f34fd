"""League tables of estimates: with standard errors or limits, as means with SDs, or individuals."""

import math
from statistics import NormalDist

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.measures import Entries, Groups
from ermodel.tables import Account, Best, League
from ermodel.text.wording import counted, option

_ASK = (
    f"Name a column of standard errors with {option('se')}, an interval's limits with "
    f"{option('lower')} and {option('upper')}, or {option('sd')} and {option('size')}."
)
LOPSIDED = 1.5  # the typical ratio of the two arms beyond which intervals are not normal ones


def read_estimates(entries: Entries, best: Best, confidence: float) -> League:
    """A league with the normal likelihood."""
    values, roles = entries.cells["estimate"].numbers(percent=True), entries.columns.keys()
    usable = entries.present("estimate", values)
    size = entries.positive("size", usable, whole="sd" in roles) if "size" in roles else None
    if not roles & {"se", "lower", "sd"}:
        return _from_individuals(entries, values, size, usable, best)
    entries.check_one_row_each()
    if "sd" not in roles:
        se = (
            entries.positive("se", usable)
            if "se" in roles
            else _from_limits(entries, values, usable, confidence)
        )
        how = "each with an estimate and its standard error"
    elif size is None:
        raise InputError(f"{option('sd')} needs {option('size')}, the number behind each mean.")
    else:
        cells = entries.cells["sd"]
        sd = np.where(size == 1, 0, cells.numbers(percent=True))  # one individual has no SD
        cells.refuse(usable & ~(sd >= 0), "is not a standard deviation. Give one of zero or more.")
        pooled = _pooled_sd(entries, ((size - 1) * sd**2)[usable], size[usable])
        se = pooled / np.sqrt(np.where(usable, size, 1))
        how = f"each with a mean; the pooled SD within units is {pooled:.4g}"
    groups = entries.groups(usable, *([values, se] if size is None else [size]))
    account = Account(entries.table.source, (f"{counted(len(groups.units), 'unit')}, {how}.",))
    each = groups.sum(values), groups.sum(se), None if size is None else groups.sum(size)
    return _league(groups, values, each, best, account)


def _from_limits(entries: Entries, values: Floats, usable: Bools, confidence: float) -> Floats:
    """The standard errors behind normal intervals."""
    lower, upper = (entries.cells[role].numbers(percent=True) for role in ("lower", "upper"))
    short, long = np.sort([values - lower, upper - values], axis=0)
    entries.cells["estimate"].refuse(
        usable & ~((short >= 0) & (long > 0)),
        f"is not within an interval from {option('lower')} to {option('upper')}. Correct it.",
    )
    if (long > LOPSIDED * short)[usable].sum() > usable.sum() / 2:
        raise InputError(
            f"{entries.table.source}: most intervals are lopsided, so they give no standard error. "
            f"For ratios, give the logarithms of all three; for counts, use {option('events')}."
        )
    entries.log.notes.append(f"The limits were read as {100 * confidence:g}% intervals.")
    return (upper - lower) / (2 * NormalDist().inv_cdf((1 + confidence) / 2))


def _from_individuals(
    entries: Entries, values: Floats, size: Floats | None, usable: Bools, best: Best
) -> League:
    # Far likelier than individuals: a table of means that has a few units twice.
    table, names = entries.table, entries.columns
    sizes_differ = size is not None and table.take(usable).varies(names["size"], [names["unit"]])
    if entries.rows_per_unit < 1.5 or sizes_differ:
        entries.check_one_row_each(_ASK)
    # With both signs, some value is often the sum of the rest.
    groups = entries.groups(usable, *([] if (values < 0).any() else [values]))
    counts = np.bincount(groups.unit).astype(float)
    means, deviations = groups.sum(values) / counts, values.copy()
    deviations[usable] -= means[groups.unit]
    deviations[np.abs(deviations) < 1e-13 * np.abs(values)] = 0  # mere rounding
    pooled = _pooled_sd(entries, groups.sum(deviations**2), counts)
    fact = f"{counted(len(counts), 'unit')}, from {counted(counts.sum(), 'individual')}"
    account = Account(table.source, (f"{fact}; the pooled SD within units is {pooled:.4g}.",))
    size = counts if size is None else groups.sum(size) / counts
    each = means, pooled / np.sqrt(counts), size
    return _league(groups, values, each, best, account)


def _league(
    groups: Groups,
    values: Floats,
    each: tuple[Floats, Floats, Floats | None],
    best: Best,
    account: Account,
) -> League:
    """`each` holds the units' estimates, standard errors and sizes."""
    cases = groups.cases(values, np.ones(len(values)))
    return League(
        groups.units, "normal", *each, None, best, account, rows=groups.table, cases=cases
    )


def _pooled_sd(entries: Entries, squares: Floats, sizes: Floats) -> float:
    if not squares.any():
        raise InputError(
            f"{entries.table.source} shows no variation within any unit, and nothing else says how "
            f"precise the estimates are. {_ASK} Or give a row for each individual."
        )
    return math.sqrt(math.fsum(squares) / (sizes - 1).sum())
