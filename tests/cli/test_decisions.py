import io
import json
import shlex

import pandas as pd
import pytest

from ermodel.cli import run
from tests.calls import call, posterior, skip_reports, votes


@pytest.fixture
def ermodel(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    skip_reports(monkeypatch)
    return lambda line: (run(shlex.split(line)), *capsys.readouterr())


def test_a_call_goes_from_votes_to_an_appeal(ermodel, tmp_path):
    votes().to_csv("votes.csv", index=False)
    pd.DataFrame({"proposal": ["P03"], "title": ["=Bees"]}).to_csv("titles.csv", index=False)
    decision = "--budget 2,000,000 --cost amount --withdraw P01 --prefunded P02"
    status, out, _ = ermodel(f"panel votes.csv --best high --info titles.csv {decision} --out call")
    expected = call().fund(budget=2e6, cost="amount", withdraw="P01", prefunded="P02")
    assert status == 0
    assert expected.record.sha256 in out

    status, out, err = ermodel("draw call --public-seed 'a public value' --csv")
    table, drawn = pd.read_csv(io.StringIO(out)), expected.draw("a public value")
    assert list(table["outcome"]) == list(drawn.table["outcome"])
    assert table.set_index("proposal").loc["P03", "title"] == "'=Bees"
    assert "Withdrawn: P01" in err

    status, out, _ = ermodel(
        f"verify call --votes votes.csv --record-hash {expected.record.sha256}"
    )
    assert (status, out.splitlines()[-1]) == (0, "Verified.")
    votes()[1:].to_csv("votes.csv", index=False)
    status, out, _ = ermodel("verify call --votes votes.csv")
    assert status == 1
    assert "The data in votes.csv have changed" in out


@pytest.mark.slow
def test_decide_tries_other_terms_without_fitting(ermodel, monkeypatch):
    call().save("call.nc")
    monkeypatch.delattr("ermodel.sampling.posterior.converge")
    for line, result in [
        ("", call()),
        ("--fund 30% --rule merit --on effect", call().fund("30%", rule="merit", on="effect")),
        ("--fund 5 --compare-rules --cap 1e4", call().compare_rules(5, cap=1e4)),
        ("--bottom 3 --threshold 0.6", call().flag(bottom=3, threshold=0.6)),
        ("--top 3 --shortlist", call().shortlist(3)),
    ]:
        assert ermodel(f"decide call.nc {line}")[:2] == (0, f"{result.summary()}\n")


def test_a_check_follows_the_result_or_takes_its_place_as_csv(ermodel):
    call().save("call.nc")
    both = f"{call().fund(5).summary()}\n\n{call().design().section()}\n"
    assert ermodel("decide call.nc --fund 5 --check design")[:2] == (0, both)
    assert ermodel("decide call.nc --check assessors --csv")[1].startswith("assessor,votes,")


@pytest.mark.parametrize(
    ("command", "kind"),
    [("league --example --bottom 5", "flags"), ("sites --example --top 5", "shortlist")],
)
@pytest.mark.slow
def test_flags_and_shortlists_get_a_record_but_no_lottery(ermodel, tmp_path, command, kind):
    assert ermodel(f"{command} --method empirical --out first")[0] == 0
    assert ermodel(f"decide first {command.split(maxsplit=2)[2]} --out second")[0] == 0
    first, second = (
        (tmp_path / name / "decision.json").read_bytes() for name in ("first", "second")
    )
    assert first == second
    assert json.loads(first)["kind"] == kind
    assert ermodel("verify first")[0] == 0
    assert "no lottery" in ermodel("draw first --public-seed x")[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fund 5 --out taken", "never overwritten"),
        ("--budget 5", "go together"),
        ("--rule merit", "Say what there is to give"),
        ("--budget 5 --cost amount --rule merit", "places, not money"),
        ("--fund 5 --interval 2", "between 0 and 1"),
        ("--fund 5 --compare-rules --rule merit", "Leave out --rule"),
        ("--fund 5 --compare-rules --out new", "decides nothing"),
        ("--anonymise", "needs --out"),
        ("--fund 500", "only 40 are ranked"),
        ("--fund 5 --withdraw P7", "no proposal 'P7'"),
        ("--budget 5 --cost amont", "nearest is 'amount'"),
    ],
)
def test_mistakes_are_refused_before_fitting(ermodel, monkeypatch, options, message):
    posterior([1, 0]).fund(1).write("taken")
    monkeypatch.delattr("ermodel.api.panel.fit")
    status, out, err = ermodel(f"panel --example {options}")
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("decide nowhere.nc", "no saved fit"),
        ("decide taken --fund 1 --bottom 1", "--fund does not go with"),
        ("decide taken --threshold 0.3", "--threshold needs --top or --bottom"),
        ("decide taken --bottom 1 --shortlist", "--shortlist takes"),
        ("draw taken", "--public-seed"),
        ("draw nowhere --public-seed x", "holds no decision.json"),
        ("verify taken --record-hash abc", "64 hexadecimal digits"),
        ("verify taken --votes nowhere.csv", "no file nowhere.csv"),
    ],
)
def test_bad_usage_gets_one_message(ermodel, line, message):
    posterior([1, 0]).fund(1).write("taken")
    status, _, err = ermodel(line)
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


@pytest.mark.slow
def test_an_unconverged_fit_is_saved_but_decides_only_if_the_user_insists(ermodel, tmp_path):
    assert ermodel("panel --example --max-draws 20 --out fit")[0] == 3
    assert ermodel("decide fit --fund 5 --out no")[0] == 3
    assert not (tmp_path / "no").exists()
    assert ermodel("decide fit --fund 5 --cap 100 --allow-unconverged --out yes")[0] == 0
    assert not pd.read_csv("yes/table.csv")["converged"].any()
    assert "NOT CONVERGED" in ermodel("draw yes --public-seed x")[1]


def test_decide_keeps_withdrawals_unless_told_otherwise(ermodel):
    call().fund(5, withdraw=["P01", "P03"], prefunded="P02").write("first")
    out = ermodel("decide first --fund 5 --reinstate P03")[1]
    assert all(said in out for said in ("beforehand: P02.", "ranks: P01.", "aside: P03."))


def test_a_changed_cost_is_named_beside_a_changed_vote(ermodel):
    table = votes()
    call().fund(budget=2e6, cost="amount").write("call")
    table.loc[0, "grade"] = table["grade"][table["grade"] != table["grade"][0]].iloc[0]
    table.loc[table["proposal"] == "P05", "amount"] = 1
    table.to_csv("votes.csv", index=False)
    out = ermodel("verify call --votes votes.csv")[1]
    assert "The vote of" in out
    assert any("cost" in line and "P05" in line for line in out.splitlines())


def test_a_budget_that_the_best_proposal_exceeds_says_so():
    best, *others = call().table["proposal"]
    decision = call().fund(budget=100, cost={best: 101} | dict.fromkeys(others, 10))
    assert any("costs more than the budget" in line for line in decision.findings)
