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
from ermodel.tables.covariates import Terms

DRAWS, ENDS = 2000, (0.05, 0.95)


def adjusted(seed: np.random.SeedSequence) -> Scores:
    known, rng = simulate_patients(seed=seed), beside(seed)
    roles = {"unit": "hospital", "events": "died", "best": "low"}
    league = read_league(known.table, **roles, adjust=list(known.coefficients))  # type: ignore[arg-type]
    assert league.cases is not None
    # A plain logistic regression is the same fit with all the patients in one unit.
    terms = Terms.of(league.cases.columns, league.cases.unit)
    plain = within.binomial(
        within.Rows(0 * terms.unit, terms.values, league.cases.outcome), league.cases.base, 0.0
    )
    risks = {"unit": np.array(league.units.names)[terms.unit], "events": league.cases.outcome}
    leagues = {
        "adjusted": adjusted_league(league),
        "two steps": read_league(pd.DataFrame(risks | {"expected": plain.fitted}), best="low"),
        "unadjusted": replace(league, cases=None),
    }
    scores: Scores = {}
    for method, table in leagues.items():
        model, names = LeagueSpec().build(table), table.units.names
        draws = draw_effects(model, DRAWS, rng)
        own = _of_ranks(draws, known.truth[names].to_numpy())
        if fit := table.adjustment:
            low, high = np.quantile(model.natural(draws), ENDS, axis=0)
            own["90% intervals hold the rate, %"] = (
                100 * known.rates[names].between(low, high).mean()
            )
            own |= _of_coefficients(known, terms, fit.coefficient, fit.covariance)
        elif table.risks:
            own |= _of_coefficients(known, terms, plain.coefficient, plain.covariance)
        scores |= {(method, measure): float(score) for measure, score in own.items()}
    return scores


def _of_ranks(draws: Floats, truth: Floats) -> dict[str, float]:
    ranks, true = rank(draws).middle, rank(truth[None]).middle[0]
    low, high = np.quantile(ranks, ENDS, axis=0, method="inverted_cdf")
    expected = ranks.mean(axis=0)
    return {
        "mean error of the expected rank": np.abs(expected - true).mean(),
        "right in the bottom ten": among_top(expected, FLAGS) @ among_top(true, FLAGS),
        "90% intervals hold the rank, %": 100 * ((low <= true) & (true <= high)).mean(),
    }


def _of_coefficients(
    known: Patients, terms: Terms, mode: Floats, covariance: Floats
) -> dict[str, float]:
    errors = mode / terms.scale - [known.coefficients[name] for name in terms.names]
    held = np.abs(errors) < ndtri(ENDS[1]) * np.sqrt(np.diag(covariance)) / terms.scale
    biases = {f"bias of {name}": error for name, error in zip(terms.names, errors, strict=True)}
    return biases | {"90% intervals hold the coefficient, %": 100 * held.mean()}


STUDY = Study([Arm(adjusted, {})], replicates=100)
