"""Real hospitals, schools and sites, against independent results."""

import pandas as pd
import pytest

from ermodel.api.league import fit_league
from ermodel.api.sites import fit_sites


def beside(result, path):
    """The result's table and the reference, in the same order."""
    expected = pd.read_csv(path, index_col=0)
    return result.table.set_index("unit").loc[expected.index.astype(str)], expected


@pytest.mark.parametrize(
    ("centre", "tau"), [("constant", 0.4107), ("line", 0.4074), ("quadratic", 0.4045)]
)
def test_exam_estimates_match_metafor(shared, centre, tau):
    pupils = shared / "data" / "exam_pupils.csv"
    ranking = fit_league(
        pupils, estimate="normexam", best="high", method="empirical", centre=centre
    )
    table, expected = beside(ranking, shared / "expected" / "exam_empirical.csv")
    assert table["estimate"].to_numpy() == pytest.approx(expected[centre], abs=0.001)
    assert ranking.coefficients.value["tau"] == pytest.approx(tau, abs=0.0001)
    assert ranking.akaike_weights["quadratic"] == pytest.approx(0.333, abs=0.001)


def test_surgical_ranks_match_jags(shared):
    path = shared / "data" / "surgical.csv"
    ranking = fit_league(path, events="r", size="n", best="low", tails="normal")
    table, expected = beside(ranking.flag(bottom=3), shared / "expected" / "surgical.csv")
    assert table["er"].to_numpy() == pytest.approx(expected["er"], abs=0.2)
    assert table["estimate"].to_numpy() == pytest.approx(expected["rate"], abs=0.002)
    assert table["p_bottom"].to_numpy() == pytest.approx(expected["p_bottom"], abs=0.02)


def test_bristol_alone_is_flagged_and_a_curve_would_hide_it(shared):
    path = shared / "data" / "bristol_1991.csv"
    options = {"events": "Deaths", "size": "Operations", "best": "low"}
    assert fit_league(path, **options).flag(bottom=1).names == ["Bristol"]

    curved = fit_league(path, centre="quadratic", tails="normal", **options).flag(bottom=1)
    bristol = curved.differences.set_index("unit").loc["Bristol"]
    assert not bristol["flagged"]
    assert bristol["p_bottom_constant"] == pytest.approx(0.96, abs=0.02)
    assert "may bend to fit an outlier" in curved.summary()


@pytest.mark.parametrize(
    ("fit", "file", "options"),
    [
        (fit_league, "bowel_cancer", {"events": "n", "size": "d", "best": "low"}),
        (
            fit_league,
            "heart_transplants",
            {"events": "deaths", "exposure": "exposure", "best": "low"},
        ),
        (fit_sites, "fishing", {"count": "totabund", "effort": "sweptarea"}),
    ],
)
@pytest.mark.slow
def test_awkward_tables_converge_on_default_settings(shared, fit, file, options):
    diagnostics = fit(shared / "data" / f"{file}.csv", **options).diagnostics
    assert diagnostics.converged
    assert diagnostics.divergences == 0
