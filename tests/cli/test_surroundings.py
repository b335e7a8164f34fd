"""The command as a process, where its streams, home or settings are not the usual ones."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ermodel as er
from ermodel import cli
from ermodel.api.panel import prepare_panel
from tests.calls import posterior, skip_reports, votes

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
FULL = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


def ermodel(line, **environment):
    script = f'exec "$0" -m ermodel {line}'
    return subprocess.run(
        ["sh", "-c", script, sys.executable],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
        env=os.environ | environment,
    )


@pytest.fixture
def out(tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    posterior([2, 1, 0], draws=200).fund(1).write(tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("redirection", "message"),
    [
        (">&-", "standard output is closed"),
        pytest.param(">/dev/full", "No space left", marks=FULL),
    ],
)
def test_output_that_cannot_be_written_is_no_mismatch(out, redirection, message):
    done = ermodel(f"verify {out} {redirection}")
    assert (done.returncode, done.stderr.count("\n")) == (4, 1)
    assert message in done.stderr


@pytest.mark.parametrize("redirection", ["2>&-", pytest.param("2>/dev/full", marks=FULL)])
def test_a_message_that_cannot_be_written_keeps_its_status(redirection):
    done = ermodel(f"verify {redirection}")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_fault_in_the_program_is_no_mismatch(monkeypatch, capsys):
    monkeypatch.setattr(cli, "run", lambda _: 1 / 0)
    assert cli._status([]) == 4
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize("sampler", ["auto", pytest.param("nuts", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_it_needs_neither_a_home_nor_double_precision_by_default(tmp_path, sampler):
    (home := tmp_path / "home").touch()  # not even root can write inside a file
    votes().to_csv(tmp_path / "votes.csv", index=False)
    line = f"panel {tmp_path}/votes.csv --best high --sampler {sampler} --quiet --csv"
    done = ermodel(line, HOME=str(home), PYTENSOR_FLAGS="floatX=float32")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert done.stdout.count("\n") == 21


def test_single_precision_changes_no_figure_and_stays_the_users_setting():
    import pytensor

    double = er.fit_panel(votes(), best="high", quiet=True).table
    with pytensor.config.change_flags(floatX="float32"):
        assert er.fit_panel(votes(), best="high", quiet=True).table.equals(double)
        assert pytensor.config.floatX == "float32"


def test_a_model_of_your_own_is_built_in_double_precision():
    import pytensor

    file = Path(__file__).parents[2] / "models" / "panel.py"
    with pytensor.config.change_flags(floatX="float32"):
        prepared = prepare_panel(votes(), best="high", model=file)
        model = prepared.spec.build(prepared.votes).pymc
    assert {variable.dtype for variable in model.free_RVs} == {"float64"}
