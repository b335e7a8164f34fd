"""Fixed effects in every form of the panel model, against dense algebra on the votes themselves."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ermodel.families.panel import spec as specs
from ermodel.families.panel.spec import PanelSpec
from ermodel.families.panel.spreads import Variances
from ermodel.reading import read_votes
from ermodel.sampling.density import Density


def call(readers, repeats, pooled=True):
    """Votes and two covariates: one of the vote, and one of the proposal."""
    rng = np.random.default_rng(4)
    rows = [(f"p{i}", j, "AB"[i % 2]) for i, own in enumerate(readers) for j in own]
    table = pd.DataFrame(rows + rows[:repeats], columns=["proposal", "assessor", "panel"])
    table["grade"] = rng.choice([1, 3, 4, 6], len(table))
    table = table if pooled else table.drop(columns="panel")
    votes = read_votes(table, best="high", repeated_votes=True, assessor_labels="shared")
    order, age = rng.normal(size=len(table)), rng.normal(size=len(readers))
    return votes, {"order": order, "age": age[votes.proposal]}


VOTES, COVARIATES = call(["abc", "ab", "bcx", "a", "acy", "de", "de"], repeats=5)


def written(values):
    """Every effect's column and prior variance, the votes' covariance, and the centred grades."""
    proposal, assessor, panel = VOTES.proposal, VOTES.assessor, VOTES.panel[VOTES.proposal]
    groups = proposal, assessor, panel, 100 * proposal + assessor
    blocks = [np.column_stack([*COVARIATES.values()])]
    blocks += [pd.get_dummies(group).to_numpy(float) for group in groups]
    leniency = np.hypot(values["tau_assessor"], PanelSpec().bounds(VOTES).leniency / 5)
    sds = 25 * values["sigma"], values["tau_proposal"], leniency, values["tau_panel"]
    prior = np.repeat([*sds, values["tau_view"]], [block.shape[1] for block in blocks]) ** 2
    x, centre = np.hstack(blocks), pd.Series(VOTES.grade).groupby(proposal).mean().mean()
    covariance = (x * prior) @ x.T + values["sigma"] ** 2 * np.eye(len(x))
    return x, prior, covariance, VOTES.grade - centre


def potentials(model, names, seed):
    """The sum of these potentials at a random point, and the kept variables there."""
    density, pymc = Density(model.pymc, 1), model.pymc
    point = np.random.default_rng(seed).normal(0, 0.3, (1, density.size))
    given = dict(zip(pymc.value_vars, density._split(point), strict=True))
    (total,) = pymc.replace_rvs_by_values([sum(pymc[name] for name in names)])
    given = {variable: value[0] for variable, value in given.items()}
    total = total.eval(given, mode="FAST_COMPILE", on_unused_input="ignore")
    return float(total), {name: value[0] for name, value in density.values(point).items()}


@pytest.mark.parametrize("most_dense", [48, 0])
def test_the_integrated_forms_give_the_closed_form(monkeypatch, most_dense):
    monkeypatch.setattr(specs, "MOST_DENSE", most_dense)
    model, draws = PanelSpec().build(VOTES, COVARIATES), 20_000
    values = {"sigma": 0.6, "tau_proposal": 0.9, "tau_assessor": 0.7}
    values |= {"tau_panel": 0.5, "tau_view": 0.4}
    x, prior, covariance, y = written(values)
    gain = (x * prior).T @ np.linalg.inv(covariance)
    mean, posterior = gain @ y, np.diag(prior) - gain @ (x * prior)

    (joint,) = model.joint({name: np.array([value]) for name, value in values.items()})
    assert joint.mean == pytest.approx(mean[2:9])
    assert joint.variance == pytest.approx(np.diag(posterior)[2:9])
    sampled = {name: np.full(draws, value) for name, value in values.items()}
    drawn = model.parameters(sampled, np.random.default_rng(1))
    both = np.hstack([drawn["coefficient"], drawn["theta"], drawn["nu"]])
    assert np.allclose(both.mean(axis=0), mean[:16], atol=0.02)
    assert np.allclose(np.cov(both.T), posterior[:16, :16], atol=0.02)
    predicted = model.predict(drawn, np.random.default_rng(2))["grade"].mean(axis=0)
    assert np.allclose(predicted - VOTES.grade, x @ mean - y, atol=0.03)


def test_the_dense_and_the_sparse_form_have_the_written_likelihood(monkeypatch):
    dense = PanelSpec().build(VOTES, COVARIATES)
    monkeypatch.setattr(specs, "MOST_DENSE", 0)
    sparse, gaps = PanelSpec().build(VOTES, COVARIATES), []
    for seed in range(3):
        ours, values = potentials(dense, ["grades"], seed)
        *_, covariance, y = written(values)
        exact = stats.multivariate_normal(cov=covariance).logpdf(y)
        # The sparse form takes the variances in units of a vote's.
        own, vote = vars(dense.spreads._variances(values, np)), values["sigma"] ** 2
        unit = {name: value / vote for name, value in own.items()}
        unit["panel"] = np.atleast_1d(unit["panel"])
        determinant, misfit = sparse._exact_terms(Variances(**unit))
        theirs = -(determinant[0] + len(y) * np.log(vote) + misfit[0] / vote) / 2
        gaps.append([ours - exact, theirs - exact])
    assert np.allclose(gaps, gaps[0])  # both are up to a constant


def test_the_form_for_nuts_has_the_written_likelihood(monkeypatch):
    monkeypatch.setattr(specs, "MOST_DENSE", 0)
    monkeypatch.setattr(specs, "MOST_CORE", 0)
    model, gaps = PanelSpec().build(VOTES, COVARIATES), []
    shared = 2 + 7 + model.pairs.shared
    for seed in range(3):
        ours, values = potentials(model, ["grades", "repeated_votes"], seed)
        x, prior, covariance, y = written(values)
        given = [0, 1, *shared]
        mean = x[:, given] @ np.append(values["coefficient"], values["nu"])
        covariance -= (x * prior)[:, given] @ x[:, given].T
        gaps.append(ours - stats.multivariate_normal(mean, covariance).logpdf(y))
    assert np.allclose(gaps, gaps[0])  # both are up to a constant


def test_the_ordinal_form_has_the_written_likelihood():
    votes, covariates = call(["abc", "ab", "bc", "ac"], repeats=9, pooled=False)
    model = PanelSpec(likelihood="ordinal").build(votes, covariates)
    ours, values = potentials(model, ["grades"], 0)
    mean = model.pairs.centre + values["theta"][votes.proposal] + values["nu"][votes.assessor]
    mean += values["view"][model.pairs.pair_of_vote]
    mean += values["coefficient"] @ [*covariates.values()]
    cuts = np.r_[-np.inf, values["cut_points"], np.inf]
    level, latent = (
        np.unique(votes.grade, return_inverse=True)[1],
        stats.norm(mean, values["sigma"]),
    )
    assert ours == pytest.approx(
        np.log(latent.cdf(cuts[level + 1]) - latent.cdf(cuts[level])).sum()
    )


@pytest.mark.parametrize("residuals", ["constant", "heterogeneous"])
def test_equal_grades_tie_only_under_equal_covariates(residuals):
    grades = {"proposal": list("ppqqrrss"), "assessor": list("abababab"), "grade": [2, 4] * 4}
    votes = read_votes(pd.DataFrame(grades), best="high")
    late = {"late": np.array([-1.0, -1, -1, -1, 1, 1, 1, 1])}
    p, q, r, s = PanelSpec(residuals=residuals).build(votes, late).classes
    assert p == q != r == s
