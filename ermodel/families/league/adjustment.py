"""Take the effect of some columns out of a league or a survey, and keep only what is of a unit.

A term that varies within units is estimated first, over the rows. A term that does not is left to
the hierarchical model, as part of its centre.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.families import within
from ermodel.families.league.risks import EDGE, TABLE_ATOMS, gauss_rules
from ermodel.families.within import Contrasts, Rows
from ermodel.tables import League, Survey
from ermodel.tables.covariates import Adjustment, Terms
from ermodel.tables.league import Cases, Risks, Standardised
from ermodel.text.wording import option, quoted

ROUGH_TAU = 0.5  # with which to guess where a unit's posterior lies
PRIOR_SHARE = 0.05  # of a coefficient's precision, beyond which the data hardly fix it


def adjusted_league(league: League) -> League:
    """The league with its rows replaced by their summaries."""
    if (cases := league.cases) is None:
        return league
    terms = Terms.of(cases.columns, cases.unit)
    if not terms.within.any():
        return replace(league, cases=None, adjustment=_between(terms))
    rows = Rows(cases.unit, terms.values[terms.within], cases.outcome)
    if league.likelihood == "normal":
        fit = within.normal(rows)
        _refuse_if(np.isinf(fit.information).any(), league, terms)
        means = league.observed - fit.coefficient @ fit.means
        standardised = Standardised(observed=means, se=fit.information**-0.5)
    elif league.likelihood == "binomial" or league.risks:
        fit, standardised = _at_risk(league, cases, rows)
        _refuse_if(np.abs(fit.fitted - rows.y).max() < 0.5 and cases.base.max() == 1, league, terms)
    else:
        fit = within.poisson(rows, cases.base)
        standardised = Standardised(expected=rows.sums(_weighted(cases.base, fit, rows)))
    adjustment = _adjustment(terms, fit, league.units.noun, league.likelihood != "normal")
    return replace(league, cases=None, adjustment=adjustment, standardised=standardised, risks=None)


def adjusted_survey(survey: Survey) -> tuple[Survey, Adjustment | None]:
    """The survey with each visit's effort weighted by how favourable its columns were."""
    if not survey.columns:
        return survey, None
    terms = Terms.of(survey.columns, survey.site)
    if not terms.within.any():
        return survey, _between(terms)
    rows = Rows(survey.site, terms.values[terms.within], survey.count)
    fit = within.poisson(rows, survey.effort)
    weighted = replace(survey, effort=_weighted(survey.effort, fit, rows))
    return weighted, _adjustment(terms, fit, survey.units.noun, counts=True)


def _at_risk(league: League, cases: Cases, rows: Rows) -> tuple[Contrasts, Standardised]:
    """Each case's risk in a typical unit, and what they come to for each unit."""
    offset = 0.0 if cases.risk is None else logit(cases.risk.clip(EDGE, 1 - EDGE))
    fit = within.binomial(rows, cases.base, offset)
    eta, total = fit.coefficient @ rows.x + offset, cases.base.sum()
    events = (league.observed if league.expected is None else league.expected).sum(keepdims=True)
    events = events.clip(0.5, total - 0.5)
    whole = replace(rows, unit=0 * rows.unit)
    start = logit(events / total) - np.mean(offset)
    (level,) = within.intercepts(whole, eta, cases.base, events, start)
    risk = expit(eta + level).clip(EDGE, 1 - EDGE)
    mix = gauss_rules(whole.unit, risk, cases.base, TABLE_ATOMS)
    expected, alike = rows.sums(cases.base * risk), _as_binomials(rows, cases.base, risk)
    mix_risks = Risks.of(np.zeros(mix[0].size, dtype=np.intp), mix[0][0], mix[1][0])
    return fit, Standardised(expected=expected, risks=alike, mix=mix_risks, level=float(level))


def _as_binomials(rows: Rows, trials: Floats, risk: Floats) -> Risks:
    """For each unit, cases of one risk whose log likelihood has the slope and curvature of its own.

    They are matched near the unit's posterior. That errs by far less than a hundredth of its SD
    in all but the smallest units, and makes the fit many times as fast.
    """
    events, expected = rows.sums(rows.y), rows.sums(trials * risk)
    information, eta = rows.sums(trials * risk * (1 - risk)), logit(risk)
    near = expected + (events - expected) * information / (information + ROUGH_TAU**-2)
    effect = within.intercepts(rows, eta, trials, near, 0 * near)
    squares = rows.sums(trials * expit(eta + effect[rows.unit]) ** 2)
    cases = np.maximum(near**2 / squares, events)
    return Risks(np.arange(len(cases)), expit(logit(near / cases) - effect), cases)


def _weighted(exposure: Floats, fit: Contrasts, rows: Rows) -> Floats:
    """With the same total, so that a rate is that of the whole table's mix of rows."""
    eta = fit.coefficient @ rows.x
    weighted = exposure * np.exp(eta - eta.max())
    return np.asarray(weighted * (exposure.sum() / weighted.sum()))


def _between(terms: Terms) -> Adjustment:
    scales = dict(zip(terms.names, terms.scale.tolist(), strict=True))
    none = np.zeros((0, terms.means.shape[1]))
    return Adjustment(
        scales, terms.named(~terms.within, terms.means), none[:, 0], none[:, :0], none
    )


def _adjustment(terms: Terms, fit: Contrasts, noun: str, counts: bool) -> Adjustment:
    # What all units share moves no rank, and cancels in a standardised rate.
    loadings = fit.means - np.average(fit.means, axis=1, weights=fit.information)[:, None]
    names, variance, notes = np.array(terms.names)[terms.within], np.diag(fit.covariance), []
    if counts and (vague := variance > PRIOR_SHARE * within.PRIOR_SD**2).any():
        notes.append(
            f"Take care: the data hardly fix {quoted(names[vague].tolist())}, as when a level has "
            "no events or only events. A weak prior keeps each finite, and its interval is rough."
        )
    if (loose := variance * loadings.var(axis=1) > np.median(1 / fit.information)).any():
        notes.append(
            f"Take care: there is so little contrast within {noun}s in "
            f"{quoted(names[loose].tolist())} that doubt about it blurs the ranks. If it is meant "
            f"to be a column of the {noun}, give it one value in each."
        )
    known = _between(terms)
    return Adjustment(
        known.scales, known.between, fit.coefficient, fit.covariance, loadings, tuple(notes)
    )


def _refuse_if(perfect: object, league: League, terms: Terms) -> None:
    if perfect:
        raise InputError(
            f"{league.account.source}: within each unit, {quoted(terms.names)} predict the outcome "
            f"perfectly, which leaves nothing to rank. Leave out of {option('adjust')} any column "
            "that records the outcome or follows from it."
        )
