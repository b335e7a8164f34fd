"""The report that a draw leaves in its folder."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ermodel as er
from tests import calls
from tests.views.reading import opened_rows, report_of, section, texts, words

FORMAT1 = Path(__file__).parents[1] / "storage" / "format1"
EARLIER = "report-before-draw.html"
pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("ermodel.views.pages.pictures.kinds_for", lambda _: [])


@pytest.fixture(scope="module")
def ranking():
    votes = calls.votes()
    labels = votes["proposal"].unique()[:20]
    info = {"proposal": labels, "title": labels + " title", "home": ["Bern", "bern", "Ulm", ""] * 5}
    return er.fit_panel(votes, best="high", info=pd.DataFrame(info), quiet=True)


def page_in(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def listed(page, group):
    names = re.search(rf'<div data-group="{group}">(.*?)</div>', page, re.DOTALL)
    return re.findall("<li>(.*?)</li>", names[1]) if names else []


def test_the_report_shows_the_outcome_and_the_published_files_stay(ranking, tmp_path):
    decision = ranking.fund(6, prefunded="P01", withdraw="P02")
    decision.write(out := tmp_path / "out")
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    drawn, page = er.draw(out, "4 8 15"), page_in(out)
    before[EARLIER] = before.pop("report.html")
    assert {name: (out / name).read_bytes() for name in before} == before

    assert (listed(page, "won"), listed(page, "reserve")) == (drawn.winners, drawn.reserve)
    for each in (page, before[EARLIER].decode()):
        assert (listed(each, "prefunded"), listed(each, "withdrawn")) == (["P01"], ["P02"])
    assert "6 of 19 proposals are funded: 1 beforehand" in section(page, "decision")
    assert "“4 8 15”" in section(page, "decision")
    assert not re.search(r"\d\.\d%", section(page, "decision") + section(page, "table"))
    assert "By home" in section(page, "portfolio")
    assert "By title" not in section(page, "portfolio")
    assert not any("In the lottery" in told for told in opened_rows(page))
    assert er.verify(out, record_hash=decision.record.sha256, public_seed="4 8 15")


def test_a_draw_made_in_python_leaves_the_same_report(ranking, tmp_path):
    decision = ranking.fund(6)
    decision.write(tmp_path / "one")
    er.draw(tmp_path / "one", "seed")
    decision.draw("seed").write(tmp_path / "other")
    assert page_in(tmp_path / "one") == page_in(tmp_path / "other")


@pytest.mark.parametrize(("interval", "shown"), [(0.5, True), (0.8, False)])
def test_a_folders_plot_has_the_line_if_its_bars_were_held_against_it(
    ranking, tmp_path, interval, shown
):
    decision = ranking.fund(6, interval=interval)
    decision.write(tmp_path / "out")
    figure = er.draw(tmp_path / "out", "seed").plot()
    assert ("funding line" in texts(figure)) == shown
    cuts = [own.get_xdata()[0] for own in figure.axes[0].lines if own.get_linestyle() == "--"]
    assert cuts == pytest.approx([decision.line] * shown, rel=1e-5)


def test_the_portfolio_counts_every_award_and_its_money(ranking):
    drawn = ranking.fund(budget=1.5e6, cost="amount", prefunded="P01", withdraw="P02").draw("seed")
    table, portfolio = drawn.table, drawn.portfolio("home").set_index("home")
    assert portfolio["applied"].to_dict() == {"Bern": 9, "Ulm": 5, "(blank)": 5}
    awards = table[table["outcome"].isin(["funded", "won"])]
    assert portfolio.loc["Bern", "awards"] == 1 + sum(awards["home"].str.lower() == "bern")
    assert portfolio["cost"].sum() + drawn.unspent == 1.5e6
    with pytest.raises(er.InputError, match="nearest is 'home'"):
        drawn.portfolio("hom")


def test_a_policy_is_told_as_it_acted_and_not_as_it_might(ranking, tmp_path):
    decision = ranking.fund(6, at_most={"home=Bern": 3})
    assert decision.table["reason"].str.startswith("May be").any()
    decision.write(out := tmp_path / "out")
    seeds = (str(own) for own in range(50))  # until one comes up under which the cap binds
    seed = next(own for own in seeds if decision.draw(own).record.content["lines"][0]["moved"])
    (line,) = er.draw(out, seed).record.content["lines"]
    assert "May be" not in words(page_in(out))
    assert all(own["reason"] in section(page_in(out), "table") for own in line["moved"])


@pytest.mark.parametrize("per_panel", [False, True])
def test_winners_whose_labels_repeat_are_told_apart_by_panel(tmp_path, per_panel):
    calls.panels(False).fund("40%", per_panel=per_panel).write(out := tmp_path / "out")
    drawn, page = er.draw(out, "seed"), page_in(out)
    assert drawn.winners
    assert listed(page, "won") == [name[2 * per_panel :] for name in drawn.winners]
    assert ("Panel B: 4 of 10 proposals are funded" in words(page)) == per_panel
    assert "By panel" in section(page, "portfolio")


def test_one_that_no_draw_can_pay_is_in_reserve_and_not_in_a_lottery(tmp_path):
    cost = {"a": 50, "b": 40, "c": 90, "d": 10}
    decision = calls.posterior([9, 1, 1, -9], sd=0.1).fund(budget=100, cost=cost)
    page = report_of(decision, tmp_path)
    assert "2 funded for 90; no lottery; 1 in reserve; 1 rejected." in section(page, "decision")
    assert (listed(page, "lottery"), listed(page, "reserve")) == ([], ["c"])
    for shown in (section(page, "table"), str(decision)):
        assert re.search(r"\bc [^a-z]* reserve|\bc reserve", shown)
    decision.draw("seed").write(out := tmp_path / "out")
    assert "No award was left to a lottery" in section(page_in(out), "decision")


@pytest.mark.parametrize(
    "fit",
    [None, b"damaged", (FORMAT1 / "pooled.nc").read_bytes()],
    ids=["none", "damaged", "other"],
)
def test_records_alone_get_a_report_and_the_same_draw(tmp_path, fit):
    if fit:
        (tmp_path / "fit.nc").write_bytes(fit)
    for name in ("decision.json", "decision.sha256"):
        shutil.copy(FORMAT1 / "records" / name, tmp_path)
    drawn = er.draw(tmp_path, "format 1")
    assert (tmp_path / "draw.json").read_bytes() == (FORMAT1 / "records" / "draw.json").read_bytes()
    assert len(listed(page_in(tmp_path), "won")) == len(drawn.winners) > 0
    assert EARLIER not in page_in(tmp_path)
    assert all("saved fit is missing" in told for told in (str(drawn), words(page_in(tmp_path))))


def test_the_same_seed_renews_a_report_that_an_earlier_release_left(ranking, tmp_path):
    ranking.fund(6).draw("seed").write(out := tmp_path / "out")
    renewed = page_in(out)
    (out / EARLIER).replace(out / "report.html")
    (out / "outcome.xlsx").write_text("the office's notes")
    assert any("from before the draw" in line for line in er.verify(out).unchecked)
    with pytest.raises(er.InputError, match="drawn already"):
        er.draw(out, "another seed")
    er.draw(out, "seed")
    assert (page_in(out), (out / "outcome.xlsx").read_text()) == (renewed, "the office's notes")
    assert not any("from before the draw" in line for line in er.verify(out).unchecked)


def test_a_report_that_was_anonymised_in_any_release_is_followed_by_an_anonymous_one(tmp_path):
    votes = er.simulate_call(8).table.replace({"assessor": {"A1": "Hopper"}})
    info = pd.DataFrame({"proposal": votes["proposal"].unique(), "speaker": "Hopper"})
    decision = er.fit_panel(votes, best="high", info=info, quiet=True).fund(3, cap=1)
    first = "<li>Assessors' names are withheld from this report, as is any text quoted"
    earlier = {first: False, report_of(decision, tmp_path, anonymise=True): False, "other": True}
    for number, (old, named) in enumerate(earlier.items()):
        decision.write(out := tmp_path / str(number))
        (out / "report.html").write_text(old, encoding="utf-8")
        er.draw(out, "seed")
        assert ("Hopper" in page_in(out)) == named


def test_a_portfolio_has_no_amounts_if_a_panel_has_none():
    decision = calls.panels(False).fund({"A": 3}, budget={"B": 1e6}, cost="amount")
    assert "cost" not in decision.draw("seed").portfolio("panel")
