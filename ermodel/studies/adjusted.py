"""Adjusting for case mix where the sicker patients go to the better hospitals."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ermodel.arrays import Floats
from ermodel.families import within
from ermodel.families.league.adjustment import adjusted_league
from ermodel.families.league.spec import LeagueSpec
from ermodel.ranks.spans import rank
from ermodel.reading import read_league
from ermodel.studies.patients import Patients, simulate_patients
from ermodel.studies.scoring import FLAGS, among_top, draw_effects
from ermodel.studies.study import Arm, Scores, Study, beside
from ermodel.tables import League
from ermodel.tables.covariates import Terms

DRAWS, ENDS = 2000, (0.05, 0.95)
ERROR = "mean error of the expected rank"


def coefficients(seed: np.random.SeedSequence) -> Scores:
    known = simulate_patients(seed=seed)
    league, scores = _read(known), {}
    terms, plain = _plain_regression(league)
    inside = adjusted_league(league).adjustment
    assert inside
    for method, fit in (("adjusted", inside), ("two steps", plain)):
        errors = fit.coefficient / terms.scale - [known.coefficients[name] for name in terms.names]
        held = np.abs(errors) < ndtri(ENDS[1]) * np.sqrt(np.diag(fit.covariance)) / terms.scale
        for name, error, holds in zip(terms.names, errors, held, strict=True):
            scores[method, f"{name}: bias"] = float(error)
            scores[method, f"{name}: 90% intervals hold, %"] = 100.0 * holds
    return scores


def rankings(seed: np.random.SeedSequence) -> Scores:
    known, rng = simulate_patients(seed=seed), beside(seed)
    league = _read(known)
    scores: Scores = {}
    (terms, plain), names = _plain_regression(league), league.units.names
    assert league.cases
    risks = {"unit": np.array(names)[terms.unit], "events": league.cases.outcome}
    leagues = {
        "adjusted": adjusted_league(league),
        "two steps": read_league(pd.DataFrame(risks | {"expected": plain.fitted}), best="low"),
        "unadjusted": replace(league, cases=None),
    }
    for method, table in leagues.items():
        model = LeagueSpec().build(table)
        draws = draw_effects(model, DRAWS, rng)
        own = _of_ranks(draws, known.truth[names].to_numpy())
        if table.adjustment:
            held = known.rates[names].between(*np.quantile(model.natural(draws), ENDS, axis=0))
            own["90% intervals hold the rate, %"] = 100 * held.mean()
        scores |= {(method, measure): float(score) for measure, score in own.items()}
    for method in list(leagues)[1:]:
        scores[method, "more error than adjusted"] = (
            scores[method, ERROR] - scores["adjusted", ERROR]
        )
    return scores


def _read(known: Patients) -> League:
    return read_league(known.table, events="died", best="low", adjust=list(known.coefficients))


def _plain_regression(league: League) -> tuple[Terms, within.Contrasts]:
    """A plain logistic regression is the fit within units, with all the patients in one."""
    cases = league.cases
    assert cases
    terms = Terms.of(cases.columns, cases.unit)
    rows = within.Rows(0 * cases.unit, terms.values, cases.outcome)
    return terms, within.binomial(rows, cases.base, 0.0)


def _of_ranks(draws: Floats, truth: Floats) -> dict[str, float]:
    ranks, true = rank(draws).middle, rank(truth[None]).middle[0]
    low, high = np.quantile(ranks, ENDS, axis=0, method="inverted_cdf")
    expected = ranks.mean(axis=0)
    return {
        ERROR: np.abs(expected - true).mean(),
        "right in the bottom ten": among_top(expected, FLAGS) @ among_top(true, FLAGS),
        "90% intervals hold the rank, %": 100 * ((low <= true) & (true <= high)).mean(),
    }


STUDY = Study([Arm(coefficients, {}), Arm(rankings, {}, one_in=10)], replicates=300)
