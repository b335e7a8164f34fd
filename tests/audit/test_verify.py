import json
import re
import shutil

import pandas as pd
import pytest

from ermodel.api.panel import fit_panel
from ermodel.api.records import draw, verify
from ermodel.errors import InputError
from ermodel.storage.records import Record, write_decision
from tests.calls import call, panel_votes, panels, skip_reports, votes

SEED = "4 8 15 16 23 42"
DECISIONS = {
    "count": {"places": 6, "withdraw": "P01"},
    "merit": {"places": 6, "rule": "merit"},
    "budget": {"budget": 2e6, "cost": "amount", "prefunded": "P02"},
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    root = tmp_path_factory.mktemp("decisions")
    with pytest.MonkeyPatch.context() as monkeypatch:
        skip_reports(monkeypatch)
        for name, options in DECISIONS.items():
            call().fund(**options).draw(SEED).write(root / name)
    return root


@pytest.fixture
def folder(request, originals, tmp_path):
    return shutil.copytree(originals / getattr(request, "param", "count"), tmp_path / "out")


EVERY_KIND = pytest.mark.parametrize("folder", DECISIONS, indirect=True)


def edit(path, change):
    content = json.loads(path.read_bytes())
    changed = change(content)
    path.write_bytes(Record.of(content).data)
    return changed


def in_pool(content):
    return next(u for u in content["units"] if u.get("group") == "lottery" or u.get("ticket"))


def undraw(folder):
    for name in ("draw.json", "outcome.csv", "outcome.xlsx"):
        (folder / name).unlink()
    (folder / "report-before-draw.html").replace(folder / "report.html")


def problems(folder, **options):
    found = verify(folder, **options)
    assert not found
    assert repr(found).endswith("NOT VERIFIED.")
    return "\n".join(found.problems)


@EVERY_KIND
def test_an_untouched_folder_passes_every_check(folder):
    published = (folder / "decision.sha256").read_text()[:64].upper()
    found = verify(folder, votes=votes(), record_hash=published, public_seed=SEED)
    assert (found.problems, found.unchecked) == ((), ())


@EVERY_KIND
def test_an_applicant_needs_only_the_two_records_and_the_published_hash(folder):
    published = verify(folder).record_hash
    for path in folder.iterdir():
        if path.suffix != ".json":
            path.unlink()
    assert verify(folder, record_hash=published)


@EVERY_KIND
@pytest.mark.parametrize("name", ["decision.json", "draw.json"])
def test_an_edited_chance_is_named(folder, name):
    label = edit(folder / name, lambda c: in_pool(c).update(chance=0.99) or in_pool(c)["name"])
    assert re.search(rf"chance of '{label}' is .*0\.99", problems(folder))


@pytest.mark.parametrize("name", ["decision.json", "draw.json"])
@pytest.mark.parametrize("row", [0, 5, -1])
def test_an_edited_label_is_named(folder, name, row):
    label = json.loads((folder / name).read_bytes())["units"][row]["name"]
    (folder / name).write_bytes((folder / name).read_bytes().replace(label.encode(), b"Mine"))
    assert all(f"'{word}'" in problems(folder) for word in (label, "Mine"))


def test_an_edited_seed_is_named(folder):
    edit(folder / "draw.json", lambda content: content.update(public_seed="other"))
    assert "public seed 'other'" in problems(folder)


@EVERY_KIND
def test_an_edited_winner_is_named(folder):
    def swap(content):
        line = content["lines"][0]
        line["winners"][0], line["reserve"][0] = line["reserve"][0], line["winners"][0]
        return line["winners"][0]

    label = edit(folder / "draw.json", swap)
    assert f"gives winners ['{label}'" in problems(folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("draw.json", '"outcome": "reserve"', '"outcome": "won"', "outcome of 'P.*' is 'won'"),
        ("outcome.csv", ",reserve,", ",won,", "is 'won' in outcome.csv, but 'reserve'"),
        ("table.csv", ",rejected,", ",funded,", "is 'funded' in table.csv, but 'rejected'"),
        ("draw.json", '"winners": [', '"winners": ["P20"], "winners": [', "byte for byte"),
        ("draw.json", '"units": [', '"units": [{"name": "P02", "outcome": "won"},', "byte for"),
        ("table.csv", ",group,", ",gruppe,", "group of"),
        ("decision.json", '"seed": 2022', '"seed": 1', "SHA-256 of decision.json is"),
        ("decision.json", '"units"', '"others"', "missing or unreadable"),
        ("decision.json", '"chance": 1.0', '"chance": "1"', "missing or unreadable"),
        ("draw.json", '"lines"', '"others"', "missing or unreadable"),
    ],
)
def test_other_edits_are_found(folder, name, old, new, message):
    (folder / name).write_bytes((folder / name).read_bytes().replace(old.encode(), new.encode(), 1))
    assert re.search(message, problems(folder))


@EVERY_KIND
def test_a_chance_edited_along_with_its_hash_fails_the_records_own_arithmetic(folder):
    undraw(folder)
    (folder / "table.csv").unlink()
    edit(folder / "decision.json", lambda content: in_pool(content).update(chance=0.99))
    write_decision(folder, Record((folder / "decision.json").read_bytes()))
    assert "chance" in problems(folder)
    with pytest.raises(InputError, match="No draw"):
        draw(folder, SEED)


@pytest.mark.slow
def test_a_folder_made_afresh_fails_only_against_what_was_published(folder, tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    published = verify(folder).record_hash
    call().fund(7).write(forged := tmp_path / "forged")
    with pytest.raises(InputError, match="the published hash says"):
        draw(forged, SEED, record_hash=published)
    assert verify(forged)
    assert published in problems(forged, record_hash=published)

    undraw(folder)
    assert "draw.json is missing" in problems(folder, public_seed=SEED)
    draw(folder, "a luckier seed")
    assert verify(folder)
    assert f"not '{SEED}'" in problems(folder, public_seed=SEED)


def test_the_same_votes_in_another_file_pass(folder, tmp_path):
    votes().iloc[::-1, ::-1].to_excel(tmp_path / "votes.xlsx", index=False)
    assert verify(folder, votes=tmp_path / "votes.xlsx")


@pytest.mark.parametrize("folder", ["budget"], indirect=True)
def test_changed_votes_and_costs_are_named(folder):
    table = votes()
    assessor, grade = table.loc[0, ["assessor", "grade"]]
    other = "2" if grade == "1" else "1"
    regraded = table.assign(grade=[other, *table["grade"][1:]])
    assert f"vote of '{assessor}' on 'P01' is {other} in the table, but {grade}" in problems(
        folder, votes=regraded
    )
    assert "is missing in the table" in problems(folder, votes=table[1:])
    assert "'P99'" in problems(folder, votes=table[:-1])
    assert "'four'" in problems(folder, votes=table.replace({"grade": {"4": "four"}}))
    dearer = table.assign(amount=table["amount"] + (table["proposal"] == "P07"))
    assert "cost of 'P07'" in problems(folder, votes=dearer)


@pytest.mark.parametrize("folder", ["budget"], indirect=True)
def test_costs_in_a_table_of_their_own_are_checked_when_it_is_given(folder):
    bare, amounts = votes().drop(columns="amount"), votes()[["proposal", "amount"]]
    assert any("costs" in line for line in verify(folder, votes=bare).unchecked)
    assert verify(folder, votes=bare, info=amounts)
    assert "cost of" in problems(folder, votes=bare, info=amounts.assign(amount=5))


@pytest.mark.parametrize("separate", [True, False])
@pytest.mark.slow
def test_panels_verify_together_and_one_at_a_time(tmp_path, monkeypatch, separate):
    skip_reports(monkeypatch)
    decision = panels(separate).fund({"A": 3}, budget={"B": 9e5}, cost="amount", withdraw="B/2")
    for name, own in {"all": decision, **decision}.items():
        own.draw(SEED).write(tmp_path / name)
        assert verify(tmp_path / name, votes=panel_votes()).problems == ()


@pytest.mark.parametrize("name", ["decision.json", "draw.json"])
def test_a_truncated_or_newer_record_gets_a_clear_error(folder, name):
    edit(folder / name, lambda content: content.update(format_version=99))
    with pytest.raises(InputError, match="Upgrade ermodel"):
        verify(folder)
    (folder / name).write_bytes((folder / name).read_bytes()[:500])
    with pytest.raises(InputError, match="cut short"):
        verify(folder)


def test_another_fit_in_the_folder_is_noticed(folder, tmp_path):
    fit_panel(votes().assign(grade="4"), best="high", quiet=True).save(tmp_path / "other.nc")
    (tmp_path / "other.nc").replace(folder / "fit.nc")
    assert "data in fit.nc have changed" in problems(folder)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        *(("table.csv", column) for column in ("raw", "er", "rank_q25", "p_top", "borderline")),
        *(("outcome.csv", column) for column in ("er", "draw_order", "ticket")),
    ],
)
def test_an_edited_figure_of_a_rejected_proposal_is_named(folder, name, column):
    table = pd.read_csv(folder / name, dtype=str, keep_default_na=False)
    table.loc[len(table) - 1, column] = "1.01"
    table.to_csv(folder / name, index=False)
    label = table["proposal"].iloc[-1]
    assert problems(folder).startswith(f"The {column} of '{label}' is 1.01 in {name}")


def test_a_fit_of_the_same_votes_that_was_made_otherwise_is_noticed(folder, tmp_path):
    fit_panel(votes(), best="high", leniency="fixed", seed=5, quiet=True).save(tmp_path / "a.nc")
    (tmp_path / "a.nc").replace(folder / "fit.nc")
    assert all(f"The {part} of" in problems(folder) for part in ("leniency", "seed"))


def test_a_deleted_draw_is_noticed_by_its_workbook(folder):
    for name in ("draw.json", "outcome.csv"):
        (folder / name).unlink()
    assert "draw.json is missing" in problems(folder)


def test_the_verdict_says_which_files_it_does_not_cover(folder):
    assert re.search("not checked .*workbooks", repr(verify(folder)))
