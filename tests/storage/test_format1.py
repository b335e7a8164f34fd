"""Files of format version 1, which every later release must open whole.

The files in `format1/` are fixed. Never write them again: add a folder for a new version.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import ermodel as er
from ermodel.ranks.measures import EffectSummary

FILES = Path(__file__).with_name("format1")
FITS = sorted(path.stem for path in FILES.glob("*.nc"))
CANNOT_GO_ON = {"own_model", "given_draws"}


def test_there_is_a_fit_of_each_kind():
    assert len(FITS) == 14


@pytest.mark.parametrize("name", FITS)
def test_a_saved_fit_shows_its_table_and_decides(name):
    ranking = er.load(FILES / f"{name}.nc")
    expected = pd.read_csv(FILES / "tables.csv").query("fit == @name")
    assert list(ranking.table.iloc[:, 0]) == list(expected["label"])
    assert np.allclose(ranking.table[["effect", "er"]], expected[["effect", "er"]])
    decision = ranking.fund("50%", cap=1, allow_unconverged=True)
    assert decision.table["chance"].sum() == pytest.approx(len(expected) / 2)


@pytest.mark.parametrize("name", sorted({*FITS} - CANNOT_GO_ON - {"heterogeneous", "separate"}))
def test_a_saved_fit_draws_more_from_the_same_posterior(name):
    ranking = er.load(FILES / f"{name}.nc")
    further = EffectSummary(ranking.approximations.table).mean
    with xr.open_datatree(FILES / f"{name}.nc") as tree:
        stored = tree["posterior"]["theta"].to_numpy().reshape(-1, len(further))
    assert (np.abs(further - stored.mean(axis=0)) <= stored.std(axis=0) / 2).all()


def test_the_records_still_verify_and_give_the_same_draw(tmp_path):
    assert er.verify(FILES / "records", votes=FILES / "votes.csv").ok
    for name in ("decision.json", "decision.sha256"):
        shutil.copy(FILES / "records" / name, tmp_path)
    er.draw(tmp_path, "format 1")
    assert (tmp_path / "draw.json").read_bytes() == (FILES / "records" / "draw.json").read_bytes()
