"""Leagues and surveys of format version 1 keep the models that they were fitted with."""

import json

import pandas as pd
import pytest

import ermodel as er
from tests.storage.test_format1 import FILES, FITS


@pytest.mark.parametrize("name", [name for name in FITS if name.startswith(("league", "sites"))])
def test_a_league_or_a_survey_keeps_normal_tails_and_a_named_centre(name):
    spec = er.load(FILES / f"{name}.nc").spec
    assert spec.tails == "normal"
    assert getattr(spec, "centre", "constant") != "auto"


def test_a_league_of_patient_rows_with_a_stray_size_verifies_and_flags_as_it_did():
    folder = FILES / "league_records"
    assert er.verify(folder, votes=folder / "patients.csv").ok
    edited = pd.read_csv(folder / "patients.csv").replace({"expected": {0.1: 0.11}})
    assert not er.verify(folder, votes=edited).ok

    ranking = er.load(folder)
    assert (ranking.spec.centre, ranking.spec.risks) == ("quadratic", "poisson")
    assert ranking.spec.within == pytest.approx((3.6, 10.8))
    recorded = pd.DataFrame(json.loads((folder / "decision.json").read_bytes())["units"])
    table = ranking.flag(bottom=3, cap=1).table.set_index("unit").loc[recorded["name"]]
    assert list(table["flagged"]) == list(recorded["flagged"])
    assert table["p_bottom"].to_numpy() == pytest.approx(recorded["p_bottom"], abs=0.03)
