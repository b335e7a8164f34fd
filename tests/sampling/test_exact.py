"""Tables and decisions that follow from the data alone, against brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import ermodel as er
from ermodel.families.panel import elimination, spec
from ermodel.families.panel.sparse import Sparse
from ermodel.sampling import quadrature
from ermodel.sampling.importance import LATTICE
from tests.exact import Exact


def call(proposals, assessors, votes, quality=0.9, panels=1, seed=0):
    rng = np.random.default_rng(seed)
    proposal = np.repeat(np.arange(proposals), votes)
    assessor = np.concatenate([rng.choice(assessors, votes, False) for _ in range(proposals)])
    grade = quality * rng.normal(size=proposals)[proposal] + 0.7 * rng.normal(size=len(proposal))
    grade += 0.4 * rng.normal(size=assessors)[assessor]
    table = pd.DataFrame({"proposal": [f"P{i:04}" for i in proposal], "assessor": assessor})
    table["grade"] = np.rint(5 + grade).clip(1, 9)
    return table.assign(panel=proposal % panels) if panels > 1 else table


def fit(votes, **options):
    given = {"assessor_labels": "shared", "panel_gaps": "remove"} if "panel" in votes else {}
    return er.fit_panel(votes, best="high", scale="1-9", quiet=True, **given, **options)


def by_label(result):
    return result.table.set_index("proposal").sort_index()


@pytest.fixture
def sparse(monkeypatch):
    """Small calls take the path of large ones."""
    monkeypatch.setattr(spec, "MOST_DENSE", 0)
    monkeypatch.setattr("ermodel.families.panel.sparse.SMALL", 0)
    monkeypatch.setattr(elimination, "STAGE_COST", 0)
    monkeypatch.setattr(elimination, "ENTRY_COST", 1)


@pytest.mark.parametrize(
    "votes",
    [call(20, 9, 9), call(15, 5, 3, quality=0), call(30, 60, 3)],
    ids=["dense", "no signal", "sparse"],
)
@pytest.mark.slow
def test_expected_ranks_and_chances_are_those_of_brute_force(votes):
    ranking = fit(votes)
    exact = Exact(votes, ranking.spec.bounds(ranking.data), points=20)
    decision = ranking.fund(6)
    table, truth = by_label(decision), exact.expected_ranks()
    assert np.abs(table["er"] - truth).max() < 0.002
    assert decision.line == pytest.approx(np.sort(truth)[5], abs=0.002)
    ranks = exact.ranks(100_000, np.random.default_rng(0))
    assert np.abs(table["p_top"] - (ranks <= 6).mean()).max() < 0.008
    for percent in (5, 25, 75, 95):
        found = table[f"rank_q{percent:02}"]
        assert ((ranks <= found).mean() > percent / 100 - 0.008).all()
        assert ((ranks < found).mean() < percent / 100 + 0.008).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("votes", "options"),
    [
        (call(40, 50, 3, panels=2), {}),
        (call(40, 50, 3, panels=2), {"leniency": "fixed"}),
        (call(40, 30, 1), {}),
        (
            pd.concat([call(30, 25, 2), call(30, 25, 2).assign(grade=5)[:20]]),
            {"repeated_votes": True},
        ),
    ],
    ids=["pooled", "fixed leniency", "one vote each", "repeated votes"],
)
def test_the_sparse_form_is_the_dense_one(votes, options, request):
    dense = fit(votes, **options)
    expected = by_label(dense)
    request.getfixturevalue("sparse")
    ranking = fit(votes, **options)
    model, table = ranking.posterior.model, by_label(ranking)
    assert isinstance(model, Sparse)
    assert model.elimination.order
    allowed = 0.002 + 3 * (table["er_mcse"] + expected["er_mcse"])
    assert (np.abs(table["er"] - expected["er"]) < allowed).all()

    rows = {name: own[:1].repeat(4000) for name, own in dense.posterior.chains.run.flat().items()}
    rng = np.random.default_rng(0)
    one, other = (own.parameters(rows, rng)["nu"] for own in (model, dense.posterior.model))
    assert np.abs((one.mean(axis=0) - other.mean(axis=0)) / other.std(axis=0)).max() < 0.1
    assert np.abs(one.std(axis=0) / other.std(axis=0) - 1).max() < 0.08


@pytest.mark.slow
def test_kept_gaps_are_ranked_in_both_forms(request):
    votes = call(30, 40, 3, panels=2)
    votes["grade"] = (votes["grade"] + 2 * votes["panel"]).clip(1, 9)
    options = {"best": "high", "assessor_labels": "shared", "panel_gaps": "keep", "quiet": True}
    dense = er.fit_panel(votes, **options)
    drawn = dense.idata["posterior"]["rank"].mean(["chain", "draw"]).to_series().sort_index()
    assert np.abs(by_label(dense)["er"] - drawn).max() < 0.6
    request.getfixturevalue("sparse")
    assert np.allclose(
        by_label(er.fit_panel(votes, **options))["er"], by_label(dense)["er"], atol=0.01
    )


@pytest.mark.parametrize("votes", [call(20, 9, 9), call(60, 90, 3, 0.2)], ids=["dense", "sparse"])
@pytest.mark.slow
def test_the_seed_changes_no_figure(votes):
    one, other = (fit(votes, seed=seed, chains=chains) for seed, chains in ((1, 4), (2, 2)))
    pd.testing.assert_frame_equal(one.table, other.table, check_exact=True)
    for rule in ("interval", "probability", "merit"):
        tables = (own.fund("30%", rule=rule).table for own in (one, other))
        pd.testing.assert_frame_equal(*tables, check_exact=True)


@pytest.mark.slow
def test_a_large_call_has_the_right_quantiles_and_expected_ranks(monkeypatch):
    ranking = fit(call(800, 400, 3))
    table, stream = (
        ranking.table.set_index("proposal").loc[ranking.data.units.names],
        ranking.posterior.stream,
    )
    rng, draws = np.random.default_rng(0), []
    for node, weight in zip(stream.nodes.normals, stream.nodes.weights, strict=True):
        count = round(20_000 * weight)
        own = node.sd * rng.standard_normal((count, 800))
        draws.append(node.mean + own + node.shift(rng.standard_normal((count, node.shared))))
    ranks = 1 + (-np.vstack(draws)).argsort().argsort()
    for percent in (5, 25, 75, 95):
        q, found = percent / 100, table[f"rank_q{percent:02}"].to_numpy()
        error = np.sqrt(q * (1 - q) / len(ranks))
        assert ((ranks <= found).mean(axis=0) > q - 5 * error).all()
        assert ((ranks < found).mean(axis=0) < q + 5 * error).all()

    monkeypatch.setattr(quadrature, "CLOSED_FORM_UNITS", 0)
    estimated = type(ranking.approximations)(stream, quiet=True).table.ranks
    scores = (estimated.mean - table["er"]) / estimated.error
    assert estimated.error.max() < 0.01 + 0.0004 * 800
    assert 0.5 < np.sqrt(np.mean(scores**2)) < 1.5


@pytest.mark.slow
def test_stated_errors_match_the_scatter_between_scrambles(monkeypatch):
    ranking, found, errors = fit(call(15, 5, 3)), [], []
    for scramble in range(20):
        monkeypatch.setattr(
            quadrature, "fixed_rng", lambda *key, n=scramble: np.random.default_rng([n, *key])
        )
        ranks = type(ranking.approximations)(ranking.posterior.stream, quiet=True).table.ranks
        found.append(ranks.at_most(5))
        errors.append(ranks.at_most(5, 1) - ranks.at_most(5))
    ratio = np.sqrt(np.var(found, axis=0, ddof=1).sum() / np.square(errors).mean(axis=0).sum())
    assert 0.7 < ratio < 1.3


def test_a_rule_on_effects_uses_their_exact_distribution():
    votes = call(12, 4, 4)
    ranking = fit(votes)
    exact = Exact(votes, ranking.spec.bounds(ranking.data))
    table = by_label(ranking)
    means, sds = np.array([(m, np.diag(c) ** 0.5) for m, c in exact.normals()]).swapaxes(0, 1)
    assert np.allclose(table["effect"], exact.weights @ means, atol=0.001)
    below = exact.weights @ ndtr((table["effect_low"].to_numpy() - means) / sds)
    assert np.allclose(below, 0.05, atol=0.001)


def test_a_line_within_its_error_of_a_whole_number_is_parted_from_it_by_a_finer_rule():
    ranking = fit(call(40, 6, 3, seed=32))
    rough, decision = ranking.table.iloc[21], ranking.fund(22)
    assert abs(rough["er"] - 23) < 3 * rough["er_mcse"]
    assert decision.line == pytest.approx(rough["er"], abs=3 * rough["er_mcse"])
    assert not decision.table["borderline"].any()


@pytest.mark.parametrize("dimensions", [2, 3, 4, 5])
def test_the_lattice_rule_gains_from_every_second_doubling(dimensions):
    """A rule's worst error is its mean of this kernel, whose integral is 1, less 1."""

    def worst_error(size):
        x = np.outer(np.arange(size) / size, LATTICE[:dimensions]) % 1
        return (1 + 2 * np.pi**2 * (x * x - x + 1 / 6)).prod(axis=1).mean() - 1

    errors = np.array([worst_error(1 << power) for power in range(11, 19)])
    assert (errors[2:] < errors[:-2] / 4).all()
