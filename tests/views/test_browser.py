"""The report's table and layout, in real browsers."""

import re
from datetime import date
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

import ermodel as er
from tests import calls
from tests.views.browsing import PHONE
from tests.views.reading import AWKWARD, draws, league, pictures, survey


@pytest.fixture(scope="module")
def decision():
    votes = er.simulate_call(14).table
    labels = dict(zip(votes["proposal"].unique(), [*AWKWARD, "Zürich", "P9"], strict=False))
    votes = votes.replace({"proposal": labels, "assessor": {"A1": "<img src=x>"}})
    info = pd.DataFrame({"proposal": votes["proposal"].unique(), "<i>title</i>": "<b>bold</b>"})
    ranking = er.fit_panel(
        votes.assign(amount=votes["amount"] * 3), best="high", info=info, quiet=True
    )
    return ranking.fund(budget=4e6, cost="amount")


@pytest.fixture(scope="module")
def report(decision, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    decision.report(path)
    return path


JOINED = {
    "score": ["3.4", "3.8", "3.08", "-2", "10", "", "NA"],
    "comma": ["3,4", "3,8", "3,08", "-2", "10", "", "NA"],
    "money": ["CHF 3'400", "CHF 3'800", "CHF 3'080", "CHF 20", "CHF 10'000", "", "NA"],
}


def unillustrated(result, folder):
    with patch("ermodel.views.pages.pictures.kinds_for", lambda _: []):
        result.report(folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Two panels whose names, and the name of a group, are in every title."""
    votes = er.simulate_call(40).table
    labels = votes["proposal"].unique()
    votes["panel"] = np.where(votes["proposal"].isin(labels[:15]), "A", "B")
    joined = {name: own + [""] * (40 - len(own)) for name, own in JOINED.items()}
    title = "A well funded study of Bees, with a title too long for any phone"
    info = pd.DataFrame({"proposal": labels, "title": title, **joined})
    ranking = er.fit_panel(votes, best="high", info=info, assessor_labels="per-panel", quiet=True)
    decision = ranking.fund(12)
    return decision.table, unillustrated(decision, tmp_path_factory.mktemp("call"))


@pytest.fixture
def page(visit, report):
    return visit(report)


def test_the_table_sorts_and_searches(page, decision):
    table = decision.table
    assert page.column("Proposal") == table["proposal"].tolist()
    costs = [f"{cost:,.0f}" for cost in sorted(table["cost"])]
    assert costs != sorted(costs)  # so that sorting as text would fail
    page.sort("Cost")
    assert page.column("Cost") == costs
    page.sort("Cost")
    assert page.column("Cost") == costs[::-1]
    page.sort("Proposal")
    assert [name for name in page.column("Proposal") if name[0] == "P"][:2] == ["P9", "P10"]

    for typed, found in {"zurich": ["Zürich"], "$x^": ["$x^$"], "no such": []}.items():
        page.search(typed)
        assert page.column("Proposal") == found
    page.search("")
    assert len(page.column("Proposal")) == len(table)


def test_a_row_is_chosen_by_a_click_or_by_keys(page, decision):
    labels = decision.table["proposal"].tolist()
    page.run("""window.heard = [];
        document.addEventListener("choose", (event) => heard.push(event.detail.index))""")
    page.choose(labels[2])
    page.press(Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER)
    assert page.texts(".chosen > td:first-child") == [labels[3]]
    page.sort("Cost")
    page.search("¤")
    assert page.run("return heard")[:3] == [2, 3, 3]
    assert page.run("return heard.at(-1)") == -1


def test_the_filters_go_by_group_and_panel_and_not_by_words(visit, call):
    table, page = call[0], visit(call[1])
    page.filter("panel", "A")
    assert page.column("Proposal") == table.query("panel == 'A'")["proposal"].tolist()
    page.filter("group", "funded")
    both = table.query("panel == 'A' and group == 'funded'")["proposal"].tolist()
    assert page.column("Proposal") == both
    assert page.find("#table output").text == f"{len(both)} of 40 rows match group funded, panel A."
    page.search(both[-1])
    assert page.column("Proposal") == both[-1:]


def test_flags_can_be_filtered_too(visit, tmp_path):
    flags = league().flag(bottom=5)
    page = visit(unillustrated(flags, tmp_path))
    page.filter("group", "flagged")
    assert page.column("Unit") == flags.names[::-1]
    page.filter("group", "not flagged")
    assert len(page.column("Unit")) == 40 - len(flags.names) - flags.table["borderline"].sum()


def test_joined_numbers_and_chances_sort_as_numbers(visit, call):
    page = visit(call[1])
    for name, texts in JOINED.items():
        page.sort(name)
        assert page.column(name)[:5] == [texts[at] for at in (3, 2, 0, 1, 4)]
        page.sort(name)
        assert page.column(name)[:5] == [texts[at] for at in (4, 1, 0, 2, 3)]
    page.sort("Chance in top")
    assert page.column("Chance in top")[0] == "<0.1%"
    rising = call[0].set_index("proposal")["p_top"][page.column("Proposal")]
    assert np.diff(rising).min() > -0.001


def test_sorting_brings_the_top_into_sight(visit, call):
    table, page = call[0], visit(call[1])
    page.choose(table["proposal"][20])  # whose opened row must not hold the table back
    for first in table["proposal"].iloc[[0, -1]]:
        page.run("document.querySelector('#table .scroller').scrollTop = 500")
        page.sort("Expected rank")
        assert page.column("Proposal")[0] == first
        assert page.in_sight(page.row(first).find_element("tag name", "td"))


@pytest.mark.parametrize("away", ["to another page", "to a section"])
def test_after_back_the_boxes_and_the_table_agree(visit, call, report, away):
    table, page = call[0], visit(call[1])
    page.search("P1")
    page.filter("panel", "B")
    if away == "to a section":
        page.click(page.find("nav a[href='#method']"))
        page.search("P2")
    else:
        page.browser.get(report.as_uri())
    page.browser.back()
    boxes = ("#table input", "#table select[name=panel]")
    typed, panel = (page.find(own).get_property("value") for own in boxes)
    wanted = table["proposal"].str.contains(typed) & table["panel"].str.contains(panel)
    assert page.column("Proposal") == table["proposal"][wanted].tolist()


def test_on_a_phone_the_names_stay_in_view(visit, call):
    page = visit(call[1], PHONE)
    row, box = page.row(call[0]["proposal"][3]), page.find("#table .scroller")
    page.run("arguments[0].scrollIntoView(); arguments[0].scrollLeft = 9999", box)
    name, *_, last = row.find_elements("tag name", "td")
    assert box.get_property("scrollLeft") > PHONE[0]
    assert all(map(page.in_sight, [name, last, page.find("#table th")]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: calls.call().fund(6),
        lambda: calls.call().fund(budget=2e6, cost="amount"),
        lambda: calls.panels(True).fund("30%"),
        lambda: league().flag(bottom=5),
        lambda: league().flag(worse_than="average"),
        lambda: survey().shortlist(3),
        lambda: draws(30).fund(10),
        league,
    ],
    ids=["places", "budget", "panels", "flags", "benchmark", "shortlist", "given", "ranking"],
)
@pytest.mark.slow
def test_a_report_opens_in_plain_words_with_a_date_and_has_percentages(visit, make, tmp_path):
    days = [date.today()]
    page = visit(unillustrated(make(), tmp_path))
    days.append(date.today())
    opening = " ".join(page.texts("header, #decision"))
    assert any(f"Written on {day.day} {day:%B %Y}." in opening for day in days)
    jargon = r"expected rank|\bdraws\b|interval|standard error|constant centre|\d, \d|above 0\."
    assert not re.findall(jargon, opening, re.IGNORECASE)
    for heading in page.texts("#table th"):
        if heading.startswith("Chance"):
            certain = "|0|100" * (heading == "Chance of funding")
            form = rf"(<0\.1|>99\.9|(?!0\.0)\d?\d\.\d{certain})%"
            assert all(re.fullmatch(form, cell) for cell in page.column(heading))


def test_the_lists_the_table_and_the_sentences_agree_on_who_is_where(visit, tmp_path):
    cost = {"a": 10, "b": 50, "c": 40, "d": 90, "e": 10}
    ranking = calls.posterior([0, 9, 1, 1, -9], sd=0.1)
    page = visit(unillustrated(ranking.fund(budget=110, cost=cost, prefunded="a"), tmp_path))
    assert page.texts(".findings p") == [
        "A budget of 100 left for 4 units.",
        "2 funded for 90; no lottery; 1 in reserve; 1 rejected.",
    ]
    lists = {"prefunded": ["a"], "funded": ["b", "c"], "lottery": [], "reserve": ["d"]}
    assert {group: page.texts(f".groups [data-group={group}] li") for group in lists} == lists
    assert page.column("Group") == ["funded", "funded", "reserve", "rejected"]


def test_a_worst_ess_is_the_worst_of_those_that_it_speaks_for(visit, tmp_path):
    page = visit(unillustrated(calls.panels(True), tmp_path))
    before, *panels = page.find("#diagnostics").text.split("Parameters\n")
    assert "worst" not in before
    assert len(panels) == 2
    for text, table in zip(panels, page.find_all("#diagnostics table")[::2], strict=True):
        stated = re.search(r"this panel's worst R-hat .* worst ESS is ([\d,]+)\.", text)[1]
        headings, *rows = page.run(
            "return [...arguments[0].rows].map((row) => [...row.cells].map((c) => c.textContent))",
            table,
        )
        shown = pd.DataFrame(rows, columns=headings).filter(like="ESS").stack()
        assert int(stated.replace(",", "")) <= shown.str.replace(",", "").astype(int).min()


def test_every_group_is_on_the_first_screen_however_many_are_funded(visit, tmp_path):
    page = visit(unillustrated(draws(300).fund(150), tmp_path))
    assert page.in_sight(page.find(".groups [data-group=rejected] dt"))
    assert "The funding line is at expected rank" in page.find("#method").text


def test_labels_appear_as_typed(page, report):
    assert set(AWKWARD) <= set(page.column("Proposal"))
    assert set(page.column("<i>title</i>")) == {"<b>bold</b>"}
    assert "<img src=x>" in page.find("#reliability").text
    assert set(AWKWARD) <= set(pictures(report.read_text(encoding="utf-8"))["ranks"])
    assert page.run("return [...document.images].map((own) => own.naturalWidth > 0)") == [True] * 10


def test_nothing_overflows_a_phone_or_is_cut_off_in_print(visit, report):
    page = visit(report, (PHONE[0], 400))
    root, box = page.find("html"), page.find("#table .scroller")
    assert page.run("return arguments[0].scrollWidth - arguments[0].clientWidth", root) == 0
    hidden = "return arguments[0].scrollHeight - arguments[0].clientHeight"
    assert page.run(hidden, box) > 0
    page.run("""for (const { media } of document.styleSheets[0].cssRules)
        if (media) media.mediaText = media.mediaText === "print" ? "all" : "not all";""")
    assert page.run(hidden, box) == 0


def test_a_script_error_or_a_request_would_be_noticed(page):
    page.run("""document.head.appendChild(document.createElement("script")).text = "no.such.thing";
        const image = document.body.appendChild(new Image());
        return new Promise((done) => Object.assign(image, { onerror: done, src: "none.png" }))
            .then(() => null)""")
    assert len(page.run("return faults.splice(0)")) >= 2
