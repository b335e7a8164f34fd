"""Files of format version 2, which every later release must open whole. Never write them again."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermodel as er

FILES = Path(__file__).with_name("format2")
TABLES = pd.read_csv(FILES / "tables.csv", dtype={"label": str})


@pytest.mark.parametrize("name", TABLES["fit"].unique())
def test_a_saved_fit_shows_its_table_and_is_the_model_that_it_was(name):
    ranking, expected = er.load(FILES / f"{name}.nc"), TABLES.query("fit == @name")
    assert list(ranking.table.iloc[:, 0]) == list(expected["label"])
    assert np.allclose(ranking.table[["effect", "er"]], expected[["effect", "er"]])
    afresh = ranking.approximations.table.ranks
    assert np.abs(np.sort(afresh.mean) - expected["er"]).max() < 0.01 + 5 * afresh.error.max()


@pytest.mark.parametrize("name", ["policy", "benchmark"])
def test_the_records_still_verify(name):
    assert er.verify(FILES / name).ok


def test_a_policy_still_gives_the_same_draw(tmp_path):
    for name in ("decision.json", "decision.sha256"):
        shutil.copy(FILES / "policy" / name, tmp_path)
    er.draw(tmp_path, "format 2")
    assert (tmp_path / "draw.json").read_bytes() == (FILES / "policy" / "draw.json").read_bytes()
