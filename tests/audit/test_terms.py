"""A decision under published terms: the command, the folder, and what verify notices."""

import hashlib
import shutil

import pandas as pd
import pytest

from ermodel.api.records import verify
from ermodel.audit.records import inconsistencies
from ermodel.cli import run
from ermodel.errors import InputError
from ermodel.storage.records import Record
from tests.calls import skip_reports
from tests.policies import applicants, call, reviews

TERMS = """\
best = "high"
scale = "1-6"
criteria = { Impact = 0.5, Method = 0.5 }
fund = "35%"
eligible = ["Impact>=2.5", "ethics=yes"]
at_most = { institution = 2 }
at-least = { "career=early" = "40%", "career=returning" = 1 }
priority = "career=early"
max_lottery = 6
"""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    root = tmp_path_factory.mktemp("office")
    reviews().to_csv(root / "votes.csv", index=False)
    applicants().to_csv(root / "info.csv", index=False)
    (root / "terms.toml").write_bytes(TERMS.encode())
    with pytest.MonkeyPatch.context() as monkeypatch:
        skip_reports(monkeypatch)
        monkeypatch.chdir(root)
        deciding = "panel votes.csv --info info.csv --terms terms.toml --prefunded P01 --out call"
        assert run(deciding.split()) == run(["draw", "call", "--public-seed", "7"]) == 0
    return root


@pytest.mark.slow
def test_the_record_holds_the_terms_and_verify_checks_all_of_it(office, capsys):
    sha256 = hashlib.sha256(TERMS.encode()).hexdigest()
    assert run(["terms", str(office / "terms.toml")]) == 0
    assert sha256 in capsys.readouterr().out
    summary = (office / "call" / "summary.txt").read_text()
    assert sha256 in summary
    assert "No proposal has 'returning'" in summary
    assert "which is 1 short" in summary
    given = {"votes": office / "votes.csv", "info": office / "info.csv", "public_seed": "7"}
    assert verify(office / "call", terms=office / "terms.toml", **given)
    assert "but the published one is" in verify(office / "call", terms="0" * 64).problems[0]
    outcome = pd.read_csv(office / "call" / "outcome.csv")
    assert {"reason", "decided_by", "turn", "Impact", "career"} <= set(outcome)
    assert (outcome["outcome"] == "ineligible").sum() == outcome["er"].isna().sum() > 0


def test_the_options_give_the_same_decision_as_the_file(office, capsys):
    options = "--fund 35% --eligible Impact>=2.5 --eligible ethics=yes --at-most institution=2"
    options += " --at-least career=early=40% --priority career=early --max-lottery 6 --csv"
    assert run(["decide", str(office / "call"), *options.split()]) == 0
    table = (office / "call" / "table.csv").read_text(encoding="utf-8-sig")
    assert capsys.readouterr().out == table


def test_a_changed_column_is_noticed_and_a_missing_one_is_said(office):
    found = verify(office / "call", votes=reviews(), info=applicants().replace("Aare", "Rhone"))
    assert "is 'Rhone' in the table, but 'Aare' in decision.json" in found.problems[0]
    swapped = reviews().rename(columns={"Impact": "Method", "Method": "Impact"})
    found = verify(office / "call", votes=swapped)  # every weighted grade is as it was
    assert "The Impact of" in found.problems[0]
    assert any("'institution'" in line for line in found.unchecked)


def test_an_edited_reason_is_noticed(office, tmp_path):
    table = shutil.copytree(office / "call", tmp_path / "call") / "table.csv"
    table.write_bytes(table.read_bytes().replace(b"must be yes", b"must be no"))
    assert "The reason of" in verify(table.parent).problems[0]


def first(record, group):
    return next(unit for unit in record["units"] if unit["group"] == group)


def swap_turns(record):
    one, other = [unit for unit in record["units"] if unit["turn"]][-2:]
    one["turn"], other["turn"] = other["turn"], one["turn"]


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda r: first(r, "ineligible").update(group="rejected"), "is rejected, but"),
        (lambda r: first(r, "lottery").update(chance=0.99), "but the policy gives"),
        (lambda r: first(r, "lottery").update(group="funded"), "its chance says lottery"),
        (lambda r: first(r, "lottery").update(chance_before=0.99), "but its group"),
        (lambda r: first(r, "rejected").update(turn=1), "turns do not follow"),
        (swap_turns, "do not follow from their expected ranks"),
        (lambda r: r["lines"][0]["walk"]["minimums"][0].update(due=1), "within reach"),
        (lambda r: r["lines"][0].pop("walk"), "not decided under the policy"),
        (lambda r: r["lines"][0].update(places=9), "places or the money are not those"),
        (lambda r: r["terms"]["policy"].pop("priority"), "The policy is"),
        (lambda r: r["terms"]["policy"].update(priority={"career": ["mid"]}), "from the priority"),
        (lambda r: r["terms"].update(interval=0.6), "The interval is 0.5"),
        (lambda r: r["terms"]["file"].update(text=TERMS + "#"), "The SHA-256 of the terms"),
        (lambda r: r["data"]["options"].update(criteria={"Impact": 1}), "not made with criteria"),
    ],
)
def test_a_record_made_afresh_must_still_follow_its_policy(office, edit, problem):
    record = Record((office / "call" / "decision.json").read_bytes()).content
    edit(record)
    assert any(problem in found for found in inconsistencies(record))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("fund = 8", {"places": 9}, r"places \(--fund\) cannot be given beside"),
        ("fund = 8", {"at_most": "field=2"}, "must cover every rule"),
        ("fund = 8", {"interval": 0.9}, "must cover every rule"),
        ("fund = 8\nat_mots = 1", {}, "The nearest is 'at_most'"),
        ("fund = 30%", {}, "not valid TOML.*line 1"),
        ("fund = 8\nplaces = 8", {}, "twice"),
        ("fund = 8\nwithdraw = 'P01'", {}, "beside the terms"),
        ("fund = 8\nleniency = 'fixed'", {}, "not made with leniency = 'fixed'"),
        ("fund = 8\ncriteria = 'Impact=0.6,Method=0.4'", {}, "not made with criteria"),
    ],
)
def test_terms_that_would_not_be_kept_are_refused(tmp_path, text, options, message):
    (tmp_path / "terms.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        call().fund(terms=tmp_path / "terms.toml", **options)


def test_terms_may_leave_the_money_open_and_be_saved_on_windows(tmp_path):
    data = '\ufeffcost = "amount"\r\n[at_most]\r\nfield = 24\r\n'.encode()
    (tmp_path / "terms.toml").write_bytes(data)
    assert run(["terms", str(tmp_path / "terms.toml")]) == 0
    decision = call().fund(budget=1e6, terms=tmp_path / "terms.toml")
    assert decision.terms["file"]["sha256"] == hashlib.sha256(data).hexdigest()
    assert not list(inconsistencies(decision.record.content))


@pytest.mark.parametrize("text", ["fund = 0.3", "rule = 'best'", "at_most = 2", "best = 'top'"])
def test_the_terms_command_refuses_what_could_never_be_used(tmp_path, text):
    (tmp_path / "terms.toml").write_text(text)
    assert run(["terms", str(tmp_path / "terms.toml")]) == 2
