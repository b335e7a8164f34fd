"""The commands `league`, `sites` and `study`."""

import io
import shlex

import pandas as pd
import pytest

from ermodel.api.league import fit_league
from ermodel.api.sites import fit_sites
from ermodel.cli import run
from ermodel.storage.spreadsheets import csv_text
from ermodel.studies.survey import simulate_survey
from tests.leagues import league

HOSPITALS = league(deaths=[4, 9, 30, 11, 7], cases=[100, 120, 110, 140, 90])
LEAGUE = "league hospitals.csv --events deaths --size cases"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    HOSPITALS.to_csv("hospitals.csv", index=False)
    return lambda line: (run(shlex.split(line)), *capsys.readouterr())


def test_league_gives_the_table_of_the_api(command):
    status, out, err = command(f"{LEAGUE} --best low --bottom 1 --threshold 0.8 --csv")
    ranking = fit_league(HOSPITALS, events="deaths", size="cases", best="low")
    assert (status, out) == (0, csv_text(ranking.flag(bottom=1, threshold=0.8).table))
    assert "1 unit flagged, with a chance above 80% of being in the bottom 1: u02." in err


def test_sites_gives_the_table_of_the_api(command):
    status, out, _ = command("sites --example --method empirical --top 5 --csv --quiet")
    expected = fit_sites(simulate_survey().table, method="empirical").shortlist(top=5)
    assert (status, out) == (0, csv_text(expected.table))


def test_the_league_example_needs_no_other_option(command):
    status, out, _ = command("league --example --method empirical")
    assert status == 0
    assert "bends with log size" in out


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"{LEAGUE} --bottom 1", 2, "which end is best"),
        (f"{LEAGUE} --best low --threshold 0.6", 2, "--bottom or --top"),
        (f"{LEAGUE} --best low --top 1 --bottom 1", 2, "--bottom or --top"),
        (f"{LEAGUE} --best low --bottom 6", 2, "up to the 5"),
        (f"{LEAGUE} --best low --bottom 1 --max-draws 20", 3, "not converged"),
        ("sites --example --threshold 0.3", 2, "--top"),
        ("study weather", 2, "invalid choice"),
    ],
)
def test_failures_have_their_status_and_one_message(command, line, status, message):
    found, out, err = command(line)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert message in err


def test_a_study_prints_means_with_their_errors(command):
    line = "study centres --replicates 3 --workers 1"
    assert " ± " in command(line)[1]
    table = pd.read_csv(io.StringIO(command(f"{line} --csv")[1]))
    assert list(table) == ["shape", "method", "measure", "mean", "mcse", "replicates"]
