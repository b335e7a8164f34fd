"""Every form of the panel model against the model as it is written down, with no sampling."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from ermodel.families.panel import ordinal
from ermodel.families.panel import spec as specs
from ermodel.families.panel.grades import log_between
from ermodel.families.panel.gridded import Gridded
from ermodel.families.panel.spec import PanelSpec
from ermodel.families.panel.spreads import Spreads
from ermodel.reading import read_votes
from ermodel.sampling.density import Density

U, V, FLOOR = 2, 0.5, 0.005  # of the published model


def call(pooled, repeated):
    """Uneven reading, two assessors who read one proposal, and two groups with nobody in common."""
    rng = np.random.default_rng(4)
    readers = ["abc", "ab", "bcx", "a", "acy", "de", "de"]
    rows = [(f"p{i}", j, "AB"[i % 2]) for i, own in enumerate(readers) for j in own]
    rows += [rows[0], rows[0], rows[3], rows[7]] * repeated
    table = pd.DataFrame(rows, columns=["proposal", "assessor", "panel"])
    table["grade"] = rng.choice([1, 3, 4, 6], len(table))
    table = table if pooled else table.drop(columns="panel")
    return read_votes(table, best="high", repeated_votes=repeated, assessor_labels="shared")


class Written:
    """The model's terms at one set of values, straight from its definition."""

    def __init__(self, votes, spec, values):
        self.votes, self.values = votes, values
        averages = pd.Series(votes.grade).groupby(votes.proposal).mean().to_numpy()
        self.centre, self.log_prior = averages.mean(), 0.0
        tau, learned = values.get("tau_assessor", 0.0), spec.leniency == "learned"
        floor, wide, leniency = FLOOR, 10, V
        if learned:  # the grades are 1, 3, 4 and 6, so the usual step is 2, which is above the SD
            floor, wide, leniency = 0.2 if spec.likelihood == "ordinal" else 2 / 12**0.5, 2, 1
        if "s" in values:  # the share of a quarter circle of radius s that lies in the square
            s = values["s"]
            self.log_prior, sigma2 = np.log(s * (np.pi / 2 - 2 * np.arccos(min(1, U / s)))), s**2
        elif "omega" in values:
            log = values["alpha"] + values["beta"] * np.log(averages) + values["omega"]
            sigma2 = (np.exp(log) + floor**2)[votes.proposal]
            self.log_prior = stats.norm.logpdf([values["alpha"], values["beta"]], 0, wide).sum()
            self.log_prior += stats.norm.logpdf(values["omega"], 0, values["tau_omega"]).sum()
        else:
            sigma2 = values["sigma"] ** 2
        self.vote = np.broadcast_to(sigma2, votes.grade.shape)
        self.pair = values.get("tau_view", 0.0) ** 2 if learned else tau**2
        self.assessor = tau**2 + (leniency / 5) ** 2 if learned else V**2
        self.is_shared = pd.Series(votes.proposal).groupby(votes.assessor).nunique().to_numpy() > 1

    def covariance(self, assessors):
        """Of the votes, with the effects of `assessors` integrated out."""
        votes, values = self.votes, self.values
        i, j, k = votes.proposal, votes.assessor, votes.panel[votes.proposal]
        same_i, same_j, same_k = (x[:, None] == x for x in (i, j, k))
        return (
            np.diag(self.vote)
            + self.pair * (same_i & same_j)
            + self.assessor * same_j * assessors[j]
            + values["tau_proposal"] ** 2 * same_i
            + values.get("tau_panel", 0) ** 2 * same_k
        )

    def nu(self):
        nu = np.zeros(len(self.is_shared))
        nu[self.is_shared] = self.values["nu"]
        return nu[self.votes.assessor]

    def normal(self):
        residuals, integrated = self.votes.grade - self.centre, np.ones_like(self.is_shared)
        total = self.log_prior
        if "nu" in self.values:
            residuals, integrated = residuals - self.nu(), ~self.is_shared
            total += stats.norm.logpdf(self.values["nu"], 0, self.assessor**0.5).sum()
        return total + stats.multivariate_normal.logpdf(residuals, cov=self.covariance(integrated))

    def ordinal(self):
        votes, values = self.votes, self.values
        pair = pd.Series(0, index=range(len(votes.grade))).groupby([votes.proposal, votes.assessor])
        alone, pair = pair.transform("size").to_numpy() == 1, pair.ngroup().to_numpy()
        own = self.pair + self.assessor * ~self.is_shared[votes.assessor]
        mean, sd = self.centre + self.nu(), np.sqrt(self.vote + own * alone)
        total = self.log_prior + stats.norm.logpdf(values["nu"], 0, self.assessor**0.5).sum()
        total += stats.norm.logpdf(values["cut_points"], self.centre, 100).sum()
        if "view" in values:
            mean = mean + values["view"][pair]
            first = np.unique(pair, return_index=True)[1]
            standard = values["view_coordinates"]
            assert np.allclose(values["view"], standard * (own**0.5 * ~alone)[first], atol=1e-5)
            total += stats.norm.logpdf(standard).sum()
        if "gamma" in values:
            mean = mean + values["gamma"][votes.panel[votes.proposal]]
            total += stats.norm.logpdf(values["gamma"], 0, values["tau_panel"]).sum()
        edges = np.array([-np.inf, *values["cut_points"], np.inf])
        level = np.unique(votes.grade, return_inverse=True)[1]

        def joint(theta, i):
            own = votes.proposal == i
            above, below = ((edges[level + up] - mean - theta)[own] / sd[own] for up in (1, 0))
            chance = np.prod(stats.norm.cdf(above) - stats.norm.cdf(below))
            return chance * stats.norm.pdf(theta, 0, values["tau_proposal"])

        proposals = range(len(votes.units))
        if "theta" in values:
            return total + sum(np.log(joint(values["theta"][i], i)) for i in proposals)
        return total + sum(np.log(integrate.quad(joint, -12, 12, i)[0]) for i in proposals)


def assert_same_density(model, votes, spec):
    """The model's density is the written one times the Jacobian of its coordinates."""
    density = Density(model.pymc, 4096)
    names = [variable.name for variable in density.variables]
    gaps = []
    for point in np.random.default_rng(0).normal(0, 0.3, (3, density.size)):
        steps = 1e-6 * np.vstack([np.zeros(len(point)), np.eye(len(point)), -np.eye(len(point))])
        near = density.values(point + steps)
        if "view" in near:
            at = names.index("view_coordinates")
            near["view_coordinates"] = (point + steps)[:, density.ends[at] : density.ends[at + 1]]
        flat = np.hstack([v.reshape(len(steps), -1) for k, v in near.items() if k != "view"])
        jacobian = (flat[1 : len(point) + 1] - flat[len(point) + 1 :]) / 2e-6
        written = Written(votes, spec, {name: values[0] for name, values in near.items()})
        expected = written.ordinal() if spec.likelihood == "ordinal" else written.normal()
        gaps.append(density(point[None])[0] - expected - np.linalg.slogdet(jacobian)[1])
    assert np.isfinite(gaps).all()
    assert np.ptp(gaps) < 1e-4


COMBINATIONS = list(itertools.product(["fixed", "learned"], [False, True], [False, True]))


@pytest.mark.parametrize("likelihood", ["normal", "ordinal"])
@pytest.mark.parametrize("residuals", ["constant", "heterogeneous"])
@pytest.mark.parametrize(("leniency", "pooled", "repeated"), COMBINATIONS)
@pytest.mark.slow
def test_every_variant_has_the_written_density(likelihood, residuals, leniency, pooled, repeated):
    votes, spec = call(pooled, repeated), PanelSpec(likelihood, residuals, leniency)
    model = spec.build(votes)
    assert_same_density(model, votes, spec)
    if isinstance(model, Gridded):
        assert_same_density(model.fallback, votes, spec)


@pytest.mark.parametrize("pooled", [False, True])
def test_the_ordinal_form_for_many_votes_has_it_too(monkeypatch, pooled):
    monkeypatch.setattr(ordinal, "MANY_VOTES", 0)
    votes, spec = call(pooled, repeated=False), PanelSpec("ordinal", leniency="fixed")
    model = spec.build(votes)
    model = model.fallback or model
    assert "tau_proposal_ratio_coordinates" in model.pymc.named_vars
    assert_same_density(model, votes, spec)


@pytest.mark.parametrize("likelihood", ["normal", "ordinal"])
@pytest.mark.parametrize(
    ("twin", "leniency", "repeated"),
    [
        ("tau_proposal", "fixed", False),
        ("tau_proposal", "learned", False),
        ("tau_assessor", "learned", False),
        ("tau_assessor", "fixed", True),
        ("tau_view", "learned", True),
    ],
)
@pytest.mark.slow
def test_polar_coordinates_have_it_too(monkeypatch, likelihood, twin, leniency, repeated):
    monkeypatch.setattr(Spreads, "_twin_of_noise", lambda self: twin)
    votes, spec = call(True, repeated), PanelSpec(likelihood, leniency=leniency)
    model = spec.build(votes)
    assert "angle_coordinates" in model.pymc.named_vars
    assert_same_density(model, votes, spec)


def test_heterogeneous_residuals_on_many_votes_have_it_too(monkeypatch):
    monkeypatch.setattr("ermodel.families.panel.residuals.MANY_VOTES", 0)
    votes, spec = call(True, False), PanelSpec(residuals="heterogeneous", leniency="fixed")
    model = spec.build(votes)
    assert "split_coordinates" in model.pymc.named_vars
    assert_same_density(model, votes, spec)


def test_the_prior_has_a_gentle_slope_where_the_noise_passes_its_bound():
    model = PanelSpec(leniency="fixed").build(call(False, False)).pymc
    share = (U * (1 + 1e-12) - FLOOR) / (U * 2**0.5 - FLOOR)
    point = {"s_interval__": np.log(share / (1 - share)), "tau_proposal_interval__": 0.0}
    assert np.abs(model.compile_dlogp(mode="FAST_COMPILE")(point)).max() < 50


@pytest.mark.parametrize(("leniency", "pooled", "repeated"), COMBINATIONS)
def test_the_form_for_many_assessors_has_it_too(monkeypatch, leniency, pooled, repeated):
    monkeypatch.setattr(specs, "MOST_DENSE", 0)
    monkeypatch.setattr(specs, "MOST_CORE", 0)
    votes, spec = call(pooled, repeated), PanelSpec(leniency=leniency)
    model = spec.build(votes)
    assert model.sampler == "nuts"
    assert_same_density(model, votes, spec)


@pytest.mark.parametrize("many_assessors", [False, True])
@pytest.mark.parametrize(("leniency", "pooled", "repeated"), COMBINATIONS)
def test_effects_follow_their_closed_form(monkeypatch, many_assessors, leniency, pooled, repeated):
    monkeypatch.setattr(specs, "MOST_DENSE", 0 if many_assessors else 300)
    monkeypatch.setattr(specs, "MOST_CORE", 0)
    votes, spec = call(pooled, repeated), PanelSpec(leniency=leniency)
    model, rng, draws = spec.build(votes), np.random.default_rng(1), 20_000
    noise = {"s": 0.8} if model.spreads.merged else {"sigma": 0.6, "tau_assessor": 0.7}
    values = {"tau_proposal": 0.9, **noise, **({"tau_panel": 0.5} if pooled else {})}
    if leniency == "learned" and repeated:
        values["tau_view"] = 0.4
    written = Written(votes, spec, values)

    is_of = [votes.proposal == i for i in range(len(votes.units))]
    is_by = [votes.assessor == j for j in range(len(votes.assessors))]
    prior = np.repeat([0.9**2, written.assessor], [len(is_of), len(is_by)])
    with_votes = prior[:, None] * np.array(is_of + is_by)
    gain = with_votes @ np.linalg.inv(written.covariance(np.ones(len(is_by), dtype=bool)))
    mean, covariance = gain @ (votes.grade - written.centre), np.diag(prior) - gain @ with_votes.T

    sampled = {name: np.full(draws, value) for name, value in values.items()}
    if many_assessors:
        nu = rng.multivariate_normal(mean, covariance, draws)[:, len(is_of) :]
        sampled["nu"] = nu[:, written.is_shared]
    drawn = model.parameters(sampled, rng)
    both = np.hstack([drawn["theta"], drawn["nu"]])
    assert np.allclose(both.mean(axis=0), mean, atol=0.02)
    assert np.allclose(np.cov(both.T), covariance, atol=0.02)
    theta, own = model.effects(sampled, 5, rng), slice(len(is_of))
    assert np.allclose(theta.mean(axis=0), mean[own], atol=0.01)
    assert np.allclose(np.cov(theta.T), covariance[own, own], atol=0.01)


def test_the_split_of_the_noise_restores_the_two_uniform_priors():
    rng = np.random.default_rng(2)
    s = np.hypot(*rng.uniform(0, U, (2, 20_000)))
    split = PanelSpec(leniency="fixed").build(call(False, False)).spreads.complete({"s": s}, rng)
    assert np.allclose(np.hypot(split["sigma"], split["tau_assessor"]), s)
    for values in split.values():
        assert stats.kstest(values / U, "uniform").pvalue > 0.001


def test_the_chance_of_a_grade_is_finite_far_out_in_either_tail():
    from ermodel.families.imports import pt

    low = np.array([-60.0, -31.0, -1.0, 30.0, 59.0])
    exact = log_between(low, low + 1, np)
    assert exact[2] == pytest.approx(np.log(stats.norm.cdf(0) - stats.norm.cdf(-1)))
    assert exact[3] == pytest.approx(stats.norm.logsf(30))
    graph = log_between(pt.as_tensor(low), pt.as_tensor(low + 1), pt).eval(mode="FAST_COMPILE")
    assert np.allclose(graph, exact, rtol=1e-3)
