"""What each unit's own data say before any pooling, and its weight in the table's average."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ermodel.arrays import Floats
from ermodel.checks.funnel import Funnel
from ermodel.families.league.adjustment import adjusted_survey
from ermodel.families.sites.visits import totals
from ermodel.tables import League, Survey
from ermodel.tables.draws import Given

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


def weights(ranking: "Ranking") -> tuple[Floats, str | None]:
    """Those that make the average the result of the table taken as one unit, and their name."""
    data, columns = ranking.data, ranking.spec.columns(ranking.data)
    if isinstance(data, League) and data.expected is not None:
        return data.expected, "exposure" if data.is_exposure else "expected events"
    for name in ("size", "effort"):
        if name in columns and np.isfinite(columns[name]).all():
            return columns[name], name
    return np.ones(len(data.units)), None


def own_results(ranking: "Ranking") -> Funnel | None:
    """None for votes, whose averages also reflect who read them, and for draws with no sizes."""
    data, columns, weight = ranking.data, ranking._columns, weights(ranking)[0]
    values = columns.get("adjusted", columns["raw"])
    if isinstance(data, League) and (se := (data.standardised or data).se) is not None:
        # Pooled, since one very noisy unit would otherwise carry the average with it.
        average = float(np.average(columns["estimate"], weights=weight))
        own = Funnel(values, 1 / se, average, None, "value", "precision, 1 / standard error")
    elif isinstance(data, League):
        own = _of_events(data, values, getattr(ranking.spec, "risks", None) == "poisson")
    elif isinstance(data, Survey):
        effort = totals(adjusted_survey(data)[0])[1]
        own = _counted(values, effort, 0.0, "count per unit of effort", "effort")
    elif isinstance(data, Given) and data.size is not None:
        with np.errstate(divide="ignore"):
            precision = 1 / ranking.posterior.chains.run.flat()["theta"].std(axis=0)
        average, axis = float(np.average(values, weights=weight)), "1 / standard deviation"
        own = Funnel(values, precision, average, None, "mean of the draws", f"precision, {axis}")
    else:
        return None
    if "adjusted" in columns:
        return replace(own, quantity=f"{own.quantity}, adjusted", axis=f"{own.axis}, adjusted")
    return own


def _of_events(data: League, values: Floats, as_poisson: bool) -> Funnel:
    """Easy cases give few events, so an adjusted unit is as precise as its own expected number."""
    known = data.standardised or data
    binomial = data.likelihood == "binomial"
    risk = 0.0
    if known.expected is not None and data.adjustment and not data.adjustment.between:
        # Limits are for counts, so the point is events over expected, and not a ratio of odds.
        out_of = data.size if binomial and data.size is not None else known.expected
        values = data.observed / known.expected * known.expected.sum() / out_of.sum()
    if known.risks and (binomial or not as_poisson):
        # The risk at which equal cases would give the table's events their mean and variance.
        risk = float(np.average(known.risks.risk, weights=known.risks.cases * known.risks.risk))
    if binomial:
        assert data.size is not None
        if known.expected is None:
            return _counted(values, data.size, 1.0, "proportion", "size")
        rate = float(known.expected.sum() / data.size.sum())
        return _counted(values, known.expected / rate, risk / rate, "proportion", "size")
    assert known.expected is not None
    if data.is_exposure:
        return _counted(values, known.expected, risk, "rate", "exposure")
    return _counted(values, known.expected, risk, "observed over expected", "expected events")


def _counted(values: Floats, out_of: Floats, risk: float, quantity: str, axis: str) -> Funnel:
    return Funnel(values, out_of, float(np.average(values, weights=out_of)), risk, quantity, axis)
