"""The panel models against results that were computed independently, on real votes."""

import io

import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run
from tests.panels import CALLS, SNSF, by_label, reference

CLEAR = 0.003  # the margin from which a reference's group is certain
PUBLISHED = {"leniency": "fixed", "panel_gaps": "remove"}


def fit(shared, name, **options):
    file, reading, places = CALLS[name]
    return er.fit_panel(shared / "data" / file, **reading, **(PUBLISHED | options)), places


def assert_matches(table, expected):
    table, clear = table.loc[expected.index], expected["margin"] >= CLEAR
    assert (table["er"] - expected["er"]).abs().max() <= 0.05 + 0.002 * len(expected)
    assert (table["group"] == expected["group"])[clear].all()
    assert not table["borderline"][clear].any()


@pytest.mark.parametrize("name", CALLS)
def test_the_published_model_meets_the_reference(shared, name):
    ranking, places = fit(shared, name)
    expected = reference(shared, name)
    table = by_label(ranking).loc[expected.index]
    assert (table["er"] - expected["er"]).abs().max() <= 0.05 + 0.002 * len(expected)
    assert (table["effect"] - expected["effect"]).abs().max() < 0.02
    for quantile in ("rank_q05", "rank_q25", "rank_q75", "rank_q95"):
        assert (table[quantile] - expected[quantile]).abs().max() <= 1
    assert_matches(by_label(ranking.fund(places)), expected)


@pytest.mark.parametrize("name", ["snsf_one", "snsf_two", "snsf_three", "snsf_four"])
def test_the_default_model_gives_the_published_groups(shared, name):
    file, reading, places = CALLS[name]
    table = by_label(er.fit_panel(shared / "data" / file, **reading).fund(places))
    assert table["group"].to_dict() == reference(shared, name)["group"].to_dict()


@pytest.mark.parametrize("name", ["mock_p1", "snsf_one", "snsf_two", "snsf_three", "snsf_four"])
@pytest.mark.slow
def test_the_groups_are_the_same_over_twenty_seeds(shared, name):
    expected = reference(shared, name)
    assert expected["margin"].min() >= CLEAR
    for seed in range(20):
        ranking, places = fit(shared, name, seed=seed)
        assert_matches(by_label(ranking.fund(places)), expected)


@pytest.mark.parametrize(
    ("name", "variant", "options"),
    [
        ("mock_p1", "ordinal", {"likelihood": "ordinal"}),
        ("snsf_one", "ordinal", {"likelihood": "ordinal"}),
        ("mock_p1", "heterogeneous", {"residuals": "heterogeneous"}),
        ("snsf_one", "heterogeneous", {"residuals": "heterogeneous"}),
        ("mock_pooled", "learned", {"leniency": "learned"}),
    ],
)
@pytest.mark.slow
def test_a_variant_meets_the_reference(shared, name, variant, options):
    ranking, _ = fit(shared, name, **options)
    expected = reference(shared, f"{name}_{variant}")
    allowed = 0.1 + 0.002 * len(expected) + 4 * expected["er_mcse"]
    assert ranking.diagnostics.converged
    assert ((by_label(ranking)["er"].loc[expected.index] - expected["er"]).abs() <= allowed).all()


def test_the_command_shows_the_published_pooled_decision(shared, capsys):
    file = str(shared / "data" / SNSF)
    options = ["--assessor-labels", "shared", "--leniency", "fixed"]
    assert run(["panel", file, *options, "--fund", "30%"]) == 0
    assert "100 funded; 12 in a lottery for 6 places" in capsys.readouterr().out


def test_the_workbook_gives_the_four_panel_references(shared, capsys):
    file = str(shared / "data" / "snsf_mint_2020_wide.xlsx")
    options = ["--assessor-columns", "voter*", "--separate-panels", "--fund", "30%", "--csv"]
    assert run(["panel", file, *options, "--leniency", "fixed"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    sheets = {sheet.rpartition("_")[2].lower(): own for sheet, own in table.groupby("panel")}
    assert len(sheets) == 4
    for panel, own in sheets.items():
        expected = reference(shared, f"snsf_{panel}")
        expected.index = expected.index.str.rpartition("_").get_level_values(0)
        assert_matches(own.set_index("proposal"), expected)
