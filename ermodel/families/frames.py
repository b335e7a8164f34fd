"""Each family's data, as the function of a user's own model gets them.

Each returns the function's first argument, and the further ones that it may ask for by name.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.tables import League, Survey, Votes
from ermodel.tables.league import ROLES

Arguments = tuple[pd.DataFrame, dict[str, Any]]


def of_votes(votes: Votes) -> Arguments:
    own = {
        "proposal": _labels(votes.proposal, votes.units.names),
        "assessor": _labels(votes.assessor, votes.assessors),
        "panel": _labels(votes.panel[votes.proposal], votes.panels or ("all",)),
        "grade": votes.scale.upward(votes.grade),
    }
    return _beside(own, votes.other_columns), {"low": votes.scale.low, "high": votes.scale.high}


def of_league(league: League) -> Arguments:
    names, rows = league.units.names, league.rows
    assert rows is not None
    own = {
        "unit": _labels(np.arange(len(names)), names),
        "estimate" if league.likelihood == "normal" else "events": league.observed,
        "se": league.se,
        "expected": league.expected,
        "size": np.nan if league.size is None else league.size,
    }
    others = rows.drop(columns=list(ROLES), errors="ignore").groupby(rows["unit"])
    of_unit = others.first().loc[:, others.nunique(dropna=False).max() == 1]
    table = _beside({name: values for name, values in own.items() if values is not None}, of_unit)
    return table, {"rows": rows.assign(unit=_labels(rows["unit"].to_numpy(), names))}


def of_survey(survey: Survey) -> Arguments:
    own = {"site": _labels(survey.site, survey.units.names)}
    return _beside(own | {"count": survey.count, "effort": survey.effort}, survey.other_columns), {}


def _labels(codes: Ints, names: Sequence[str]) -> Any:
    return pd.Categorical.from_codes(codes, pd.Index(names))


def _beside(own: dict[str, Any], others: pd.DataFrame | None) -> pd.DataFrame:
    others = pd.DataFrame() if others is None else others.reset_index(drop=True)
    return pd.DataFrame(own | {f"{n} (other)" if n in own else n: others[n] for n in others})
