"""The report's table and layout, in real browsers."""

import pandas as pd
import pytest
from selenium.webdriver import Keys

import ermodel as er
from tests.views.browsing import PHONE
from tests.views.reading import AWKWARD, pictures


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
