"""One grade from several criteria, which may each have a scale of their own."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.cells import Cells
from ermodel.reading.grades import Declared, declared_scale, read_grades
from ermodel.reading.log import Log, ask
from ermodel.reading.roles import key
from ermodel.reading.sources import TextColumn
from ermodel.tables import Best, Scale, Units
from ermodel.text.wording import option, quote, quoted

Scales = Declared | dict[str, Declared]
_MAXIMUM = re.compile(r"(?:out of|max\w*\.?|/) *(\d+)", re.IGNORECASE)


def declared_scales(scale: object, criteria: list[str]) -> Scales:
    """The `scale` option: one scale, or one for each criterion, in their order."""
    if not (isinstance(scale, Mapping) or (criteria and "=" in str(scale))):
        return declared_scale(scale)
    each = {key(name): own for name, own in options.pairs("scale", scale, "A=0-5,B=0-50")}
    if each.keys() != set(map(key, criteria)):
        raise InputError(
            f"{option('scale')} takes one scale, or one for each of the {option('criteria')}: "
            f"{quoted(criteria, 30)}."
        )
    return {name: declared_scale(each[key(name)]) for name in criteria}


def read_criteria(
    cells: Cells, assessors: TextColumn, declared: Scales, best: Best | None, log: Log
) -> tuple[Floats, Scale, Floats]:
    """Each cell's score on one scale, that scale, and each score as it was given.

    The one scale is the criteria's own, or 0 to 1 if theirs differ.
    """
    if not isinstance(declared, dict):
        _check_alike(cells, bool(declared))
        given, scale = read_grades(cells, assessors, declared, best, log)
        return given, scale, given
    columns = [replace(cells, names=[name]) for name in cells.names]
    pairs = zip(columns, declared.values(), strict=True)
    each = [read_grades(column, assessors, own, best, log) for column, own in pairs]
    given = np.concatenate([scores for scores, _ in each])
    if len({scale for _, scale in each}) == 1:
        return given, each[0][1], given
    log.notes.append("Each criterion counts as a share of its own range, from 0 to 1.")
    shares = [(scores - own.low) / (own.high - own.low) for scores, own in each]
    return np.concatenate(shares), Scale(0.0, 1.0, each[0][1].best), given


def with_averages(units: Units, criteria: list[str], scores: Floats, unit: Ints) -> Units:
    """The units with each criterion's average before their other columns.

    `scores` has a row for each criterion and a column for each vote, whose proposal is in `unit`.
    """
    means = pd.DataFrame(scores.T, columns=criteria).groupby(unit).mean()
    means = means.map(lambda mean: float(f"{mean:.12g}"))  # so that 3 is not 2.9999999999999996
    joined = units.info.rename(columns={name: f"{name} (info)" for name in criteria})
    return replace(units, info=pd.concat([means, joined], axis=1).reset_index(drop=True))


def _check_alike(cells: Cells, declared: bool) -> None:
    """Ask if the headers state different maxima, or one criterion's scores dwarf another's."""
    scores = np.nan_to_num(np.where(cells.coded, 0, cells.lenient_numbers()))
    scores = scores.reshape(len(cells.names), -1)
    # The upper quartile, so that a single slip does not pass for a scale.
    tops, high = scores.max(axis=1), np.quantile(scores, 0.75, axis=1)
    dwarfed = high.max() > max(6, tops.min() * (2.5 if declared else 1.25)) and tops.min() > 0
    if dwarfed or len({top for name in cells.names for top in _MAXIMUM.findall(name)}) > 1:
        reach = ", ".join(
            f"{quote(n)} reaches {t:g}" for n, t in zip(cells.names, tops, strict=True)
        )
        ask(
            f"{cells.table.source}: the criteria seem to be on different scales, which would "
            f"override their weights: {reach}. Give each its range with {option('scale')}, as in "
            "A=0-5,B=0-50, even if they are the same."
        )


def weighted_grades(cells: Cells, grades: Floats, weights: list[float]) -> Floats:
    """Each row's weighted mean of its criteria, NaN if it has none of them."""
    scores = grades.reshape(len(weights), -1)
    missing = np.isnan(scores)
    cells.refuse(
        (missing & ~missing.all(axis=0)).ravel(),
        "gives no score, though the review has other criteria, and the weights would not mean the "
        f"same without it. Fill it in, clear the whole review, or change {option('criteria')}.",
    )
    total = sum(weight * score for weight, score in zip(weights, scores, strict=True))
    # Reviews with the same weighted mean must tie, whatever the rounding on the way there.
    digits = 11 - math.ceil(math.log10(max(np.nanmax(np.abs(scores)), 1e-9)))
    mean = np.round(np.asarray(total) / math.fsum(weights), digits)
    return np.asarray(np.clip(mean, np.nanmin(scores), np.nanmax(scores)))
