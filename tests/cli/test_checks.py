import io
import shlex

import pandas as pd
import pytest

from ermodel.cli import run
from tests.calls import call, posterior, votes


@pytest.fixture
def panel(tmp_path, capsys):
    votes().to_csv(tmp_path / "votes.csv", index=False)
    command = ["panel", str(tmp_path / "votes.csv"), "--best", "high"]
    return lambda line: (run(command + shlex.split(line)), *capsys.readouterr())


@pytest.mark.slow
def test_checks_print_below_the_decision_in_the_order_given(panel):
    checks = "--check design --check influence --leave-out A2 --check assessors --check design"
    status, out, _ = panel(f"--fund 5 --withdraw P03 {checks}")
    influence = call().influence(5, withdraw="P03", leave_out="A2")
    sections = [each.section() for each in (call().design(), influence, call().assessors())]
    assert status == 0
    assert out.endswith("\n\n".join(sections) + "\n")
    assert (out.count("Converged"), out.count("Withdrawn")) == (1, 1)


def test_csv_prints_the_table_of_the_one_check(panel):
    _, out, _ = panel("--check assessors --csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), call().assessors().table)


def test_a_saved_fit_can_be_checked(tmp_path, capsys):
    call().save(tmp_path / "call.nc")
    options = shlex.split("--fund 5 --check sensitivity --vary wider")
    assert run(["decide", str(tmp_path / "call.nc"), *options]) == 0
    assert call().sensitivity(5, vary="wider").section() in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--check influence", "Give --fund or --budget"),
        ("--fund 5 --leave-out A1", "--leave-out needs --check influence"),
        ("--check design --check assessors --csv", "one --check at a time"),
    ],
)
def test_mistakes_are_refused(panel, line, message):
    status, out, err = panel(line)
    assert (status, out) == (2, "")
    assert message in err


def test_a_fit_without_votes_refuses_a_check_of_the_votes(tmp_path, capsys):
    posterior([0, 1], draws=200).save(tmp_path / "fit.nc")
    assert run(["decide", str(tmp_path / "fit.nc"), "--check", "assessors"]) == 2
    assert "assessors needs votes" in capsys.readouterr().err
