"""Models of the user's own for leagues and surveys, and the other columns that any model gets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.families.imports import pm
from ermodel.families.league.spec import LeagueSpec
from ermodel.families.own import OwnSpec
from ermodel.reading import read_league, read_survey, read_votes
from ermodel.results import evidence

TEMPLATES = Path(__file__).parents[2] / "models"


def given(data, further=None):
    """What a model function is called with."""
    seen = []

    def table_alone(table):
        seen.append(table)

    def with_rows(table, rows):
        seen.extend([table, rows])

    with pytest.raises(er.InputError, match="must return"):
        OwnSpec("spy", with_rows if further else table_alone).build(data)
    return seen if further else seen[0]


@pytest.mark.slow
def test_a_league_is_ranked_in_its_own_direction_with_a_column_of_its_own(tmp_path):
    def adjusted(table):
        with pm.Model(coords={"unit": table["unit"].cat.categories}) as model:
            theta = pm.Normal("theta", 0, 2, dims="unit")
            # Names that ermodel's own helper variables end in.
            noise = pm.Normal("noise_std", 0, 1e-3) + pm.Normal("map_coordinates", 0, 1e-3)
            mean = theta + table["poverty"].to_numpy() + noise
            pm.Normal("estimate", mean, table["se"].to_numpy(), observed=table["estimate"])
        return model

    table = pd.DataFrame({"unit": ["u10", "u9", "u2", "u1"], "estimate": [1.0, 2, 3, 4], "se": 0.5})
    table["poverty"] = [-2.0, 0, 4, 3]
    ranking = er.fit_league(table, best="low", model=adjusted)
    exact = (table["estimate"] - table["poverty"]).set_axis(table["unit"]) * 4 / 4.25
    ours = ranking.table.set_index("unit")
    assert ours.index.tolist() == ["u2", "u1", "u9", "u10"]
    assert np.allclose(ours["estimate"], exact[ours.index], atol=0.04)
    assert np.allclose(ours["effect"], -ours["estimate"])
    assert np.allclose(ours["estimate_high"] - ours["estimate_low"], 1.596, atol=0.1)
    theta = ranking.idata["posterior"]["theta"].mean(["chain", "draw"]).to_series()
    assert np.allclose(theta[exact.index], exact, atol=0.04)
    check = evidence.replicate(ranking)
    assert np.allclose(check.predicted.mean(axis=(0, 1)), check.observed, atol=0.35)

    flags = ranking.flag(bottom=1)
    assert flags.names == ["u10"]
    flags.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "noise_std" in page
    assert "map_coordinates" in page
    ranking.save(tmp_path / "fit.nc")
    loaded = er.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(loaded.table, ranking.table)
    assert loaded.flag(bottom=1).names == ["u10"]
    assert loaded.data.rows is None


def test_each_vote_keeps_its_other_columns_in_any_subset():
    table = er.simulate_call(6, 4, 3, seed=1).table.sample(frac=1, random_state=0)
    table["panel"] = np.where(table["proposal"] < "P4", "A", "B")
    table["key"] = table["proposal"] + table["assessor"]
    table["twice"] = 2 * table["grade"]
    table["tie"] = np.where(table["grade"] > 3, "Yes", "no")
    info = pd.DataFrame({"proposal": ["P6", "P1"], "age": [61, 35]})
    votes = read_votes(table, best="high", separate_panels=True, info=info, other_columns=True)
    for own in map(given, [votes, *votes.by_panel().values()]):
        assert (
            own["key"].tolist()
            == (own["proposal"].astype(str) + own["assessor"].astype(str)).tolist()
        )
        assert own["twice"].tolist() == (2 * own["grade"]).tolist()
        assert own["tie"].tolist() == (own["grade"] > 3).tolist()
        ages = own["proposal"].astype(str).map({"P6": 61.0, "P1": 35.0})
        assert np.array_equal(own["age"], ages, equal_nan=True)


def test_a_league_gives_the_columns_of_its_units_and_of_its_rows():
    patients = pd.DataFrame(
        {"hospital": list("bbbaaa"), "died": ["yes", "no", "", "no", "no", "yes"]}
    )
    patients = patients.assign(age=[70, 50, 1, 40, None, 80], kind=list("xxxyyy"), se=9)
    options = {"unit": "hospital", "events": "died", "best": "low", "other_columns": True}
    table, rows = given(read_league(patients, **options), "rows")
    assert table.to_dict("list") == {
        **{"unit": ["a", "b"], "events": [1, 1], "size": [3, 2]},
        **{"kind": ["y", "x"], "se (other)": [9, 9]},
    }
    assert rows["unit"].tolist() == list("bbaaa")
    assert rows["unit"].cat.categories.equals(table["unit"].cat.categories)
    assert rows["events"].tolist() == [1, 0, 0, 0, 1]
    assert np.array_equal(rows["age"], [70, 50, 40, np.nan, 80], equal_nan=True)


def test_a_survey_gives_what_holds_for_a_whole_visit():
    rows = pd.DataFrame({"site": list("bbbaa"), "date": [1, 1, 2, 1, 1], "count": [5, 4, 1, 2, 1]})
    rows = rows.assign(species=list("xyxxy"), rain=[3, 3, 0, 7, 7], effort=1)
    visits = given(read_survey(rows, effort_per="visit", other_columns=True))
    assert visits[["site", "count", "rain"]].to_numpy().tolist() == [
        *(["a", 3, 7], ["b", 1, 0], ["b", 9, 3])
    ]
    assert "species" not in visits


@pytest.mark.parametrize("measure", ["se", "size", "expected"])
def test_the_league_template_suits_any_table(measure):
    table = pd.DataFrame({"unit": list("abc"), measure: [9, 12, 10]})
    table["estimate" if measure == "se" else "events"] = [8, 11, 9]
    league = read_league(table, best="low", other_columns=True)
    spec = OwnSpec.instead_of(LeagueSpec(), TEMPLATES / "league.py")
    (observed,) = spec.build(league).pymc.observed_RVs
    family = {"se": "normal", "size": "binomial", "expected": "poisson"}[measure]
    assert observed.owner.op.name == family


@pytest.mark.slow
def test_the_sites_template_gives_the_built_in_answer():
    rng = np.random.default_rng(2)
    counts = rng.negative_binomial(8, 8 / (8 + np.repeat(rng.lognormal(2, 0.7, 12), 4)))
    table = pd.DataFrame({"site": np.repeat(np.arange(12), 4), "count": counts})
    own = er.fit_sites(table, model=TEMPLATES / "sites.py").table.set_index("site")
    built_in = er.fit_sites(table).table.set_index("site")
    assert np.allclose(own["effect"][built_in.index], built_in["effect"], atol=0.03)


def test_options_that_the_model_would_ignore_are_refused():
    with pytest.raises(er.InputError, match="states its own"):
        er.fit_league(er.simulate_league().table, best="high", model=print, centre="line")
    with pytest.raises(er.InputError, match="states its own"):
        er.fit_sites(er.simulate_survey().table, model=print, tails="normal")
