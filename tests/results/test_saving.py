import json
import shutil

import arviz_stats
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ermodel.api.league import fit_league
from ermodel.api.panel import fit_panel
from ermodel.api.saved import load
from ermodel.api.sites import fit_sites
from ermodel.errors import InputError
from ermodel.families.own import OwnSpec
from ermodel.results import saving
from ermodel.results.ranking import Ranking
from ermodel.sampling.posterior import restore
from ermodel.studies.league import simulate_league
from ermodel.studies.survey import simulate_survey
from tests.calls import call, graded, panels, posterior, votes

TITLES = pd.DataFrame({"proposal": ["P01", "P02"], "title / Titel": ["=1+1", "Zürich\n2"]})
KINDS = {
    "panel": call,
    "pooled": lambda: panels(False),
    "separate": lambda: panels(True),
    "with info": lambda: fit_panel(votes().assign(grade="4"), best="low", info=TITLES, quiet=True),
    "tied": lambda: graded(a=[4, 4], b=[4, 4], c=[4, 4]),
    "league": lambda: fit_league(simulate_league().table[::3], best="high", quiet=True),
    "sites": lambda: fit_sites(simulate_survey().table, method="empirical", quiet=True),
    "draws": lambda: posterior([1, 0.5, 0.5, 0], labels=["007", "NA", "ü/ß", "a\0b"]),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "call.nc"
    call().save(path)
    return path


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_loaded_fit_gives_the_same_table_and_decisions(tmp_path, kind):
    ranking = KINDS[kind]()
    ranking.save(tmp_path / "fit.nc")
    loaded = load(tmp_path / "fit.nc", quiet=True)
    assert type(loaded) is type(ranking)
    assert loaded.summary() == ranking.summary()
    pd.testing.assert_frame_equal(loaded.table, ranking.table, check_exact=True)
    again, first = loaded.fund("40%", cap=1e5), ranking.fund("40%", cap=1e5)
    pd.testing.assert_frame_equal(again.table, first.table, check_exact=True)
    assert again.record == first.record


def test_a_loaded_fit_repeats_further_draws_and_knows_the_costs(saved):
    loaded = load(saved, quiet=True)
    for number in range(3):
        each = (own.posterior.stream.batches(number, np.arange(20)) for own in (loaded, call()))
        np.testing.assert_array_equal(*(next(batches[0]()).effects for batches in each))
    options = {"budget": 2e6, "cost": "amount"}
    assert loaded.fund(**options).record == call().fund(**options).record
    xr.testing.assert_identical(loaded.idata, call().idata)


def test_a_model_of_ones_own_is_saved_without_its_code_and_cannot_draw_more(tmp_path):
    data, chains = call().data, posterior(np.linspace(2, 0, 20), draws=200).posterior.chains
    model = OwnSpec("mine").build(data)
    ranking = Ranking(data, OwnSpec("mine", print), restore(model, call().settings, chains))
    ranking.save(tmp_path / "own.nc")
    loaded = load(tmp_path / "own.nc")
    assert loaded.spec == OwnSpec("mine", None)
    decision = loaded.fund(6)
    assert decision.draws == 200
    assert decision.table["borderline"].any()
    assert decision.record.content["model"] == {"class": "own_model", "name": "mine"}


def test_xarray_and_arviz_open_the_file(saved):
    with xr.open_datatree(saved) as tree:
        assert (tree.attrs["format"], tree.attrs["format_version"]) == ("ermodel fit", 2)
        assert list(tree["table"]["proposal"].values) == list(call().table["proposal"])
        theta = call().idata["posterior"]["theta"]
        xr.testing.assert_allclose(tree["posterior"]["theta"], theta, atol=1e-6)
        assert arviz_stats.rhat(tree, var_names="theta")["theta"].max() < 1.01


def test_separate_panels_are_groups_of_one_file(tmp_path):
    panels(True).save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as tree:
        assert tree["panel_2"].attrs["panel"] == "B"
        assert tree["panel_2/posterior"]["theta"].sizes["proposal"] == 10


def test_a_large_fit_thins_the_draws_for_arviz_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "MOST_VALUES", 20_000)
    call().save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as tree:
        assert tree["posterior"]["theta"].size <= 20_000
        assert tree["posterior"].attrs["thinned_by"] == 4
    assert load(tmp_path / "fit.nc", quiet=True).fund(6).record == call().fund(6).record


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_truncated_file_gets_a_clear_error(saved, tmp_path, share):
    (tmp_path / "cut.nc").write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(InputError, match="cut short, damaged"):
        load(tmp_path / "cut.nc")


def test_one_damaged_number_is_noticed(saved, tmp_path):
    data = bytearray(saved.read_bytes())
    data[data.index(call().data.grade.tobytes()) + 6] ^= 1
    (tmp_path / "bad.nc").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "bad.nc")


def test_a_newer_format_or_another_file_gets_a_clear_error(saved, tmp_path):
    with h5py.File(shutil.copy(saved, tmp_path / "new.nc"), "a") as file:
        file.attrs["format_version"] = 99
    xr.Dataset({"x": ("i", [1])}).to_netcdf(tmp_path / "other.nc", engine="h5netcdf")
    for name, message in [("new", "Upgrade"), ("other", "not an ermodel fit"), ("no", "no saved")]:
        with pytest.raises(InputError, match=message):
            load(tmp_path / f"{name}.nc")


def test_a_file_cannot_name_code_to_run(saved, tmp_path):
    marker = tmp_path / "made"
    state = {"type": "object", "class": "os:mkdir", "fields": {"path": str(marker)}}
    with h5py.File(shutil.copy(saved, tmp_path / "fit.nc"), "a") as file:
        pool = file["ermodel/state"]
        pool[...] = np.frombuffer(json.dumps(state).encode().ljust(len(pool)), np.uint8)
    with pytest.raises(InputError, match="not an ermodel fit"):
        load(tmp_path / "fit.nc")
    assert not marker.exists()


def test_saving_replaces_an_earlier_fit_and_nothing_else(saved, tmp_path):
    posterior([1, 0]).save(shutil.copy(saved, tmp_path / "fit.nc"))
    assert len(load(tmp_path).table) == 2
    (tmp_path / "votes.csv").write_text("precious")
    (tmp_path / "decision.json").write_text("{}")
    for name in ("votes.csv", "decision.json", "fit.nc", "."):
        with pytest.raises(InputError, match="another name"):
            call().save(tmp_path / name)
    assert (tmp_path / "votes.csv").read_text() == "precious"


def test_an_interrupted_save_leaves_the_earlier_fit_whole(saved, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ermodel.storage.fits._write_pools", interrupt)
    with pytest.raises(KeyboardInterrupt):
        posterior([1, 0]).save(shutil.copy(saved, tmp_path / "fit.nc"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved.read_bytes()]
