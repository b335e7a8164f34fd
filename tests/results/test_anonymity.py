import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import ermodel as er
from ermodel.results.anonymity import anonymous
from ermodel.results.ranking import Ranking
from ermodel.tables.people import People
from tests.calls import call, panel_votes, skip_reports
from tests.views.reading import opened_rows, pictures

NAMES = ["Ada Lovelace", "O'Brien", "Müller", "Noether", "van der Waals", "Zuse, Konrad"]
DROPPED, CONFLICTED = "Hopper", "Turing"
TELLING = {"lovelace", "brien", "müller", "muller", "noether", "waals", "zuse", "hopper", "turing"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    votes = er.simulate_call(10, assessors=6, votes=4).table.astype({"grade": str})
    votes["assessor"] = votes["assessor"].map(lambda label: NAMES[int(label[1:]) - 1])
    extra = [("P01", DROPPED, "3"), ("P02", CONFLICTED, "COI"), ("P03", CONFLICTED, "ask Zuse")]
    votes = pd.concat([votes.iloc[:, :3], pd.DataFrame(extra, columns=votes.columns[:3])])
    votes.to_csv(path := tmp_path_factory.mktemp("votes") / "from_Lovelace.csv", index=False)
    return path


@pytest.fixture(scope="module")
def ranking(source):
    leads = ["Dr MULLER", DROPPED, CONFLICTED, *[""] * 7]
    info = pd.DataFrame({"proposal": [f"P{n:02}" for n in range(1, 11)], "lead": leads})
    info = info.assign(topic="Lichens", **{"note by Noether": "fine"})
    options = {"drop": DROPPED, "no_vote": "ask Zuse", "info": info}
    return er.fit_panel(source, best="high", quiet=True, **options)


def text_of(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return " ".join(book.read(part).decode() for part in book.namelist())
    text = path.read_text(encoding="utf-8")
    if "<html" not in text:
        return text
    unpacked = f"{pictures(text)} {opened_rows(text)}"
    return re.sub(r'base64,[^"]+|id="explanations">[^<]+', "", text) + unpacked


def named_in(folder):
    public = (path for path in folder.iterdir() if path.name != "fit.nc")
    found = {p.name: set(re.findall(r"[^\W_]+", text_of(p).lower())) & TELLING for p in public}
    return {name: words for name, words in found.items() if words}


@pytest.mark.slow
def test_no_file_but_the_fit_names_an_assessor(ranking, source, tmp_path):
    decision = ranking.fund(3)
    decision.write(out := tmp_path / "out", anonymise=True)
    assert "fit.nc is PRIVATE" in text_of(out / "PRIVATE.txt")
    with xr.open_datatree(out / "fit.nc") as tree:
        assert tree.attrs["private"].startswith("PRIVATE")
    (out / "PRIVATE.txt").unlink()  # the fit's own mark keeps the draw anonymous
    er.draw(out, "seed")
    assert named_in(out) == {}
    assert all("Lichens" in text_of(out / name) for name in ("table.csv", "outcome.xlsx"))
    assert ranking.data.sha256() in text_of(out / "report.html")
    assert er.verify(out, votes=source, record_hash=decision.record.sha256).problems == ()


def test_without_anonymise_the_same_search_finds_names(ranking, tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    ranking.fund(3).draw("seed").write(tmp_path / "out")
    tables = {"table.csv", "table.xlsx", "outcome.csv", "outcome.xlsx"}
    assert set(named_in(tmp_path / "out")) == {"summary.txt", *tables}
    assert not (tmp_path / "out" / "PRIVATE.txt").exists()


@pytest.mark.parametrize("separate", [False, True])
def test_any_sentence_that_is_made_from_the_votes_is_anonymous(tmp_path, monkeypatch, separate):
    def background(fit):
        return [f"Look at {', '.join(fit.data.assessors)}."]

    skip_reports(monkeypatch)
    monkeypatch.setattr(Ranking, "background", property(background))
    votes = panel_votes()
    votes["assessor"] = "Noether " + votes["assessor"]
    fitted = er.fit_panel(votes, best="high", separate_panels=separate, quiet=True)
    drawn = fitted.fund({"A": 3, "B": 3}, cap=1).draw("seed")
    drawn.write(tmp_path / "out", anonymise=True)
    assert named_in(tmp_path / "out") == {}
    part = anonymous(drawn).decision["A"]
    assert re.fullmatch(r"Look at Assessor \d(, Assessor \d)+\.", part.background[0])
    assert anonymous(drawn).table.equals(drawn.table)


def test_numbers_follow_leniency_and_every_figure_stays():
    named, twin = call().assessors().table, anonymous(call().assessors()).table
    assert list(twin["assessor"]) == [f"Assessor {n}" for n in range(1, 7)]
    assert np.array_equal(twin["leniency"], named["leniency"])
    assert anonymous(call()).table.equals(call().table)


def test_a_fit_that_does_not_list_everyone_shows_no_text_from_its_input(ranking):
    earlier = replace(
        ranking, data=replace(ranking.data, account=replace(ranking.account, people=()))
    )
    assert "lead" not in anonymous(earlier).table
    assert "lead" not in anonymous(earlier.fund(3)).table
    assert earlier.fund(3).record.content["data"]["options"] == {"best": "high"}


def test_the_anonymous_account_still_counts_what_was_left_out(ranking):
    assert "No vote in 2 cells." in anonymous(ranking).background


def test_verify_says_what_it_needs_to_read_the_votes(ranking, source, tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    ranking.fund(3).write(out := tmp_path / "out", anonymise=True)
    shutil.move(out / "fit.nc", tmp_path)
    assert er.verify(out)
    with pytest.raises(er.InputError, match=r"must hold its fit.nc.*--drop.*--no-vote"):
        er.verify(out, votes=source)


def test_a_folder_that_names_assessors_cannot_be_anonymised_by_its_draw(tmp_path, monkeypatch):
    skip_reports(monkeypatch)
    call().fund(3).write(tmp_path / "out")
    with pytest.raises(er.InputError, match="names assessors already"):
        call().fund(3).draw("seed").write(tmp_path / "out", anonymise=True)


@pytest.mark.parametrize(
    ("options", "private"),
    [
        ({"drop": ["P07"], "where": {"year": ["2031"]}, "assessor_columns": ["voter*"]}, []),
        ({"drop": ["hopper"], "best": "high"}, ["drop"]),
        ({"drop": ["A/7"], "no_vote": ["7"]}, ["drop"]),
        ({"where": {"by": ["Grace"]}, "sheet": ["Hopper 2031"]}, ["sheet", "where"]),
        ({"assessor_columns": ["Hop*"]}, ["assessor_columns"]),
    ],
)
def test_a_record_leaves_out_only_the_options_that_give_someone_away(options, private):
    account = replace(call().account, options=options, people=("Grace Hopper", "7"))
    assert People(replace(call().data, account=account)).private_options() == private
