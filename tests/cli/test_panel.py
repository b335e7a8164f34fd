"""`ermodel panel`, and what holds for the command as a whole."""

import io
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run

COMMAND = [sys.executable, "-m", "ermodel"]
COLUMNS = (
    "proposal raw rank_raw effect effect_low effect_high rank_effect er er_mcse sucra pcer "
    "rank_q05 rank_q25 rank_q75 rank_q95 votes sucra_low sucra_high p_top group chance borderline"
)


@pytest.fixture
def votes(tmp_path):
    er.simulate_call(12).table.to_csv(tmp_path / "votes.csv", index=False)
    return str(tmp_path / "votes.csv")


@pytest.mark.slow
def test_csv_is_the_table_of_the_api_alone(votes, capsys):
    assert run(["panel", votes, "--best", "high", "--fund", "4", "--csv"]) == 0
    printed = capsys.readouterr()
    table = pd.read_csv(io.StringIO(printed.out))
    assert list(table) == COLUMNS.split()
    expected = er.fit_panel(votes, best="high").fund(4).table
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    assert "high is best" in printed.err


@pytest.mark.slow
def test_any_seed_gives_the_same_bytes_and_no_library_speaks():
    def output(hash_seed, *options):
        arguments = [*COMMAND, "panel", "--example", "--fund", "30%", "--csv", "--quiet", *options]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run(arguments, capture_output=True, env=environment, check=True)
        assert done.stderr == b""
        return done.stdout

    assert output("1") == output("2", "--seed", "5")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--best"),
        (["--best", "high", "--fund", "13"], "only 12"),
        (["--best", "high", "--fund", "0.3"], "'30%'"),
        (["--best", "high", "--grade", "mark"], "'mark'"),
        (["--best", "sideways"], "--best"),
        (["--example"], "either a FILE"),
        (["--criteria", "A=1", "--criteria", "B=1"], "--criteria is given twice"),
        (["--bset", "high"], "--bset"),
    ],
)
def test_a_mistake_gets_one_message_and_status_two(votes, capsys, options, message):
    assert run(["panel", votes, *options]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_a_bad_cell_is_named_by_file_row_and_column(tmp_path, capsys):
    (tmp_path / "votes.csv").write_text("proposal,assessor,grade\na,u,5\na,v,4?\nb,u,2\n")
    assert run(["panel", str(tmp_path / "votes.csv"), "--best", "high"]) == 2
    message = capsys.readouterr().err
    assert all(part in message for part in ("votes.csv", "row 3", "'grade'", "'4?'", "--no-vote"))


def test_an_unconverged_fit_has_status_three_unless_the_user_insists(votes, capsys):
    short = ["panel", votes, "--best", "high", "--max-draws", "20", "--fund", "4", "--cap", "500"]
    assert run(short) == 3
    assert capsys.readouterr().out == ""
    assert run([*short, "--allow-unconverged"]) == 0
    assert "NOT CONVERGED" in capsys.readouterr().out


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "panel", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ermodel.cli" in imported
    assert not imported & {"numpy", "pandas", "scipy", "pymc", "xarray", "matplotlib", "rich"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_long_work_shows_a_bar_and_ctrl_c_stops_it_cleanly():
    endless = ["--min-ess", "1e12", "--max-draws", "100000000"]
    terminal, inside = os.openpty()
    process = subprocess.Popen(
        [*COMMAND, "panel", "--example", *endless],
        stderr=inside,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(inside)
    try:
        shown = b""
        while b"Sampling, round" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while b"ermodel: interrupted." not in shown:
            shown += os.read(terminal, 4096)
        assert process.wait(60) == 130
        assert b"Traceback" not in shown
    finally:
        process.kill()
        os.close(terminal)
