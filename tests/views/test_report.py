import re

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run
from ermodel.results import evidence
from ermodel.text.cells import unit_columns
from ermodel.text.wording import percent
from ermodel.views.pages.grids import in_words
from tests import calls
from tests.views.reading import (
    draws,
    league,
    pictures,
    report_of,
    section,
    survey,
    unconverged,
    words,
)

NAMES = ["Ada Lovelace", "O'Brien", "Müller", "Li", "van der Waals", "Zuse, Konrad"]
TELLING = {"lovelace", "brien", "müller", "li", "waals", "zuse", "hopper", "turing"}


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("ermodel.views.pages.pictures.kinds_for", lambda _: [])


def test_a_funding_report_has_every_part_in_order(tmp_path):
    decision = calls.call().fund(6, withdraw="P02")
    page = report_of(decision, tmp_path)
    order = ["decision", "table", "plots", "data", "reliability", "diagnostics", "method", "record"]
    assert re.findall(r'<section id="(\w+)"', page) == order
    opening = section(page, "decision")
    assert opening.startswith(" ".join(decision.findings[:2]))
    assert "Not ranked, for lack of data: P99." in opening
    funded = decision.table.query("group == 'funded'")["proposal"]
    assert f"{len(funded)} funded {' '.join(funded)} " in opening
    for row in decision.table.itertuples():
        chances = f"{percent(row.chance, certain=True)} {percent(row.p_top)}"
        cells = f"{row.proposal} {row.group} {chances} {row.er:.2f}"
        assert cells in section(page, "table")
    assert all(line in section(page, "data") for line in decision.ranking.account.lines())
    assert "ICC" in section(page, "reliability")
    assert str(decision.ranking.diagnostics) in section(page, "diagnostics")
    assert decision.record.sha256 in section(page, "record")
    assert set(pictures(page)) == {
        *("ranks", "effects", "slopes", "votes", "heatmap", "rankogram", "cumulative"),
        *("leniency", "trace", "predictive"),
    }
    assert "CONVERGED" not in page


def test_the_parameters_figures_are_those_of_arviz():
    import arviz_stats

    ranking = calls.call()
    ours = evidence.summarise(evidence.series(ranking)).loc["tau_proposal"]
    draws = ranking.idata["posterior"]["tau_proposal"]
    assert ours["rhat"] == pytest.approx(float(arviz_stats.rhat(draws)))
    assert ours["ess_bulk"] == pytest.approx(float(arviz_stats.ess(draws)))
    assert ours["mcse"] == pytest.approx(float(arviz_stats.mcse(draws)))


def test_the_predictive_check_counts_every_grade():
    ranking = calls.graded(a=[1, 2, 2], b=[2, 4, 4], c=[4, 5, 4])
    (ax,) = ranking.plot("predictive").axes
    grades = [int(label.get_text()) for label in ax.get_xticklabels()]
    dots = {grades[int(x)]: y for dots in ax.collections for x, y in dots.get_offsets()}
    assert dots == {1: 1, 2: 3, 3: 0, 4: 4, 5: 1}
    predicted = np.rint(evidence.replicate(ranking).predicted).clip(1, 5)
    for bar in ax.lines:
        counts = (predicted == grades[int(bar.get_xdata()[0])]).sum(axis=-1)
        assert list(bar.get_ydata()) == pytest.approx(np.quantile(counts, [0.05, 0.95]))
    assert len(ax.lines) == 5


@pytest.mark.usefixtures("no_pictures")
def test_the_worst_figures_that_a_report_states_are_the_worst_in_it(tmp_path):
    ranking = calls.call()
    table, last = evidence.summarise(evidence.series(ranking)), ranking.diagnostics
    rhat = max(last.rhat, *table["rhat"])
    ess = min(last.ess_bulk, last.ess_tail, *table["ess_bulk"], *table["ess_tail"])
    stated = f"the worst R-hat is {rhat:.3f} and the worst ESS is {ess:,.0f}."
    assert stated in section(report_of(ranking, tmp_path), "diagnostics")


@pytest.mark.slow
def test_a_league_report_names_whose_flag_hangs_on_size(tmp_path):
    flags = league("bayes").flag(bottom=5)
    page = report_of(flags, tmp_path)
    explained = section(page, "decision").partition("would differ:")[2]
    assert len(flags.differences)
    assert re.findall(r"U\d+", explained) == flags.differences["unit"].tolist()
    assert {"funnel", "size", "trace", "predictive"} <= set(pictures(page))


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (calls.call, "20 proposals ranked. First: "),
        (lambda: calls.posterior([9, 0, 0]), "First: a, whose true rank is very likely 1."),
        (lambda: calls.graded(a=[3, 3], b=[3, 3]), "all of them tie"),
        (lambda: calls.panels(True), "Panel B: 10 proposals ranked"),
        (lambda: calls.panels(True).fund("30%"), "Panel B: 3 places for 10 proposals"),
        (lambda: calls.panels(False).fund(6), "assumes that their proposals are equally good"),
        (lambda: calls.panels(False).fund("30%", per_panel=True), "ranked within itself"),
        (lambda: calls.call().fund(budget=2e6, cost="amount"), "A budget of 2,000,000"),
        (lambda: calls.call().fund(6, rule="merit"), "clearly better than another is funded"),
        (league, "judged partly by its size"),
        (lambda: survey().shortlist(3), "shortlisted, with a chance above 20%"),
        (lambda: draws(5).flag(top=1, by="count"), "1 unit flagged"),
    ],
)
def test_each_kind_of_result_opens_with_what_it_found(make, said, tmp_path):
    assert said in section(report_of(make(), tmp_path), "decision")


@pytest.mark.usefixtures("no_pictures")
def test_a_draws_report_lists_the_winners_and_the_reserve_in_order(tmp_path):
    draw = calls.call().fund(6).draw("a seed")
    page = report_of(draw, tmp_path)
    assert f"won the lottery {' '.join(draw.winners)} " in section(page, "decision")
    assert f"in order {' '.join(draw.reserve)} " in section(page, "decision")
    assert draw.record.sha256 in section(page, "record")


@pytest.mark.usefixtures("no_pictures")
def test_an_unconverged_fit_says_so_before_anything_else(tmp_path):
    for result in (unconverged(), unconverged().fund(2)):
        page = report_of(result, tmp_path)
        assert words(page.partition("<main>")[2]).startswith("The fit has not converged.")
        assert "<title>NOT CONVERGED" in page
        assert "sound" not in section(page, "diagnostics")


def test_a_loaded_fit_gives_the_same_report_byte_for_byte(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    ranking = draws(5)
    ranking.save(tmp_path / "fit.nc")
    loaded = er.load(tmp_path / "fit.nc")
    assert report_of(loaded.fund(2), tmp_path) == report_of(ranking.fund(2), tmp_path)


@pytest.mark.usefixtures("no_pictures")
def test_the_date_can_be_fixed_and_changes_no_record(tmp_path, monkeypatch):
    for day, seconds in {"2 January 1970": "86400", "9 September 2001": "1000000000"}.items():
        monkeypatch.setenv("SOURCE_DATE_EPOCH", seconds)
        draws(5).fund(2).write(tmp_path / day)
        assert f"Written on {day}." in (tmp_path / day / "report.html").read_text(encoding="utf-8")
        assert f"Written on {day} " in report_of(next(draws(5).fund(2).explanations()), tmp_path)
    assert len({path.read_bytes() for path in tmp_path.glob("*/decision.json")}) == 1
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(er.InputError, match="SOURCE_DATE_EPOCH must be whole seconds"):
        report_of(draws(5), tmp_path)


@pytest.mark.slow
@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("base", ["expected", "exposure"])
def test_only_a_ratio_is_said_to_be_1_where_events_are_as_expected(base, tmp_path):
    table = pd.DataFrame({"unit": list("abcde"), "events": [9, 14, 20, 31, 12], base: 17.5})
    ranking = er.fit_league(table, **{name: name for name in table}, best="low", quiet=True)
    opening = section(report_of(ranking, tmp_path), "decision")
    assert ("as many events as expected" in opening) == (base == "expected")


def test_expected_deaths_have_few_digits_and_whole_sizes_all_of_theirs():
    def shown(sizes):
        table = pd.DataFrame({"unit": list("abc"), "raw": 1.0, "size": sizes})
        return unit_columns(table, ["size"], 0.9)[1].cells

    assert shown([0.5007343, 4.0192837, 11.341822]) == ["0.50", "4.02", "11.34"]
    assert shown([9.0, 8.0, 123456789.0]) == ["9", "8", "123,456,789"]


def test_a_column_is_reworded_in_a_sentence_and_a_label_is_not():
    table = pd.DataFrame(columns=["wrong_awards"])
    sentence = "wrong_awards counts them. van_Dam has few wrong_awards."
    assert in_words(sentence, table) == "Wrong awards counts them. van_Dam has few wrong awards."


@pytest.mark.slow
def test_anonymise_leaves_no_assessors_name_anywhere(tmp_path):
    votes = er.simulate_call(8, assessors=6, votes=4).table
    wide = votes.pivot(index="proposal", columns="assessor", values="grade").set_axis(NAMES, axis=1)
    source = tmp_path / "votes_from_Lovelace.csv"
    wide.assign(Hopper=3, Turing=np.nan).to_csv(source)
    info = pd.DataFrame({"proposal": wide.index, "lead": "Dr MÜLLER", "topic": "Lichens"})
    columns = [name.replace(",", "?") for name in [*NAMES, "Turing"]]
    ranking = er.fit_panel(
        source, assessor_columns=columns, drop="Hopper", info=info, best="high", quiet=True
    )

    def named(result, anonymise):
        page = report_of(result, tmp_path, anonymise=anonymise)
        text = " ".join([words(page), *(t for own in pictures(page).values() for t in own)])
        return set(re.findall(r"[^\W_]+", text.lower())) & TELLING, text

    assert len(named(ranking.assessors(), False)[0]) == 8
    assert not named(ranking.assessors(), True)[0]
    found, text = named(ranking.fund(3), True)
    assert not found
    assert "Lichens" in text
    assert text.count("Assessor 6") == 2  # in the table and in the plot


def test_influence_cannot_be_anonymised(tmp_path):
    with pytest.raises(er.InputError, match="cannot be anonymised"):
        calls.call().influence(6, leave_out="A1").report(tmp_path / "report.html", anonymise=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("no_pictures")
def test_a_report_replaces_only_an_earlier_report(tmp_path, monkeypatch):
    (tmp_path / "votes.csv").write_text("precious")
    for name in ("votes.csv", "."):
        with pytest.raises(er.InputError, match="not an ermodel report"):
            draws(5).report(tmp_path / name)
    assert (tmp_path / "votes.csv").read_text() == "precious"

    first = report_of(draws(5), tmp_path)
    second = report_of(draws(5).fund(1), tmp_path)
    assert first != second
    monkeypatch.setattr("ermodel.views.pages.report.render", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        report_of(draws(5), tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == second
    assert {path.name for path in tmp_path.iterdir()} == {"report.html", "votes.csv"}


@pytest.mark.slow
def test_a_report_of_ten_thousand_units_is_under_fifteen_megabytes(tmp_path):
    page = report_of(draws(10_000).fund("30%"), tmp_path)
    assert page.count("<tr data-group") == 10_000
    assert len(page.encode()) < 15e6


@pytest.mark.slow
def test_out_writes_a_small_report_of_the_pooled_snsf_votes(shared, tmp_path):
    votes, out = str(shared / "data" / "snsf_mint_2020.csv"), tmp_path / "out"
    options = ["--assessor-labels", "per-panel", "--fund", "30%", "--anonymise", "--quiet"]
    assert run(["panel", votes, *options, "--out", str(out)]) == 0
    page = (out / "report.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 5e6
    assert not re.search(r"voter\d", f"{words(page)}{pictures(page)}")
