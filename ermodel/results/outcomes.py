"""What each unit's own data say before any pooling, and its weight in the table's average."""

from typing import TYPE_CHECKING

import numpy as np

from ermodel.arrays import Floats
from ermodel.checks.funnel import Funnel
from ermodel.tables import League, Survey
from ermodel.tables.draws import Given

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

PRECISION = "precision, 1 / standard error"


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
    data, raw = ranking.data, ranking._columns.get("adjusted", ranking._columns["raw"])
    weight, name = weights(ranking)
    average = float(np.average(raw, weights=weight))
    if isinstance(data, Survey):
        return Funnel(raw, weight, average, 0.0, "count per unit of effort", "effort")
    if isinstance(data, Given) and data.size is not None:
        with np.errstate(divide="ignore"):
            precision = 1 / ranking.posterior.chains.run.flat()["theta"].std(axis=0)
        return Funnel(raw, precision, average, None, "mean of the draws", "1 / SD of the draws")
    if not isinstance(data, League):
        return None
    if data.se is not None:
        # Pooled, since one very noisy unit would otherwise carry the average with it.
        pooled = float(np.average(ranking._columns["estimate"], weights=weight))
        return Funnel(raw, 1 / data.se, pooled, None, "raw value", PRECISION)
    if data.expected is None:
        return Funnel(raw, weight, average, 1.0, "proportion", "size")
    quantity = "rate" if data.is_exposure else "observed over expected"
    return Funnel(raw, weight, average, _typical_risk(ranking, data), quantity, str(name))


def _typical_risk(ranking: "Ranking", data: League) -> float:
    """The risk at which equal cases would give the table's events their mean and variance."""
    if data.risks is None or getattr(ranking.spec, "risks", None) == "poisson":
        return 0.0
    return float(np.average(data.risks.risk, weights=data.risks.cases * data.risks.risk))
