"""The report in a real browser. These tests skip where chromium is not on PATH."""

import shutil

import pandas as pd
import pytest

import ermodel as er
from tests.views.reading import AWKWARD, pictures

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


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


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def page(browser, report):
    """Each test also fails on any console message, script error, dialog or request."""
    page, events = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(str(what)))
    page.on("request", lambda request: events.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert [event for event in events if not event.startswith("data:")] == [report.as_uri()]


def column(page, heading):
    number = page.locator("#table th").all_text_contents().index(heading) + 1
    return page.locator(f"#table tbody tr:visible td:nth-child({number})").all_text_contents()


def test_the_table_sorts_and_searches(page, decision):
    table, heading = decision.table, page.locator("#table").get_by_role
    assert column(page, "Proposal") == table["proposal"].tolist()
    costs = [f"{cost:,.0f}" for cost in sorted(table["cost"])]
    assert costs != sorted(costs)  # so that sorting as text would fail
    heading("button", name="Cost").click()
    assert column(page, "Cost") == costs
    heading("button", name="Cost").click()
    assert column(page, "Cost") == costs[::-1]
    heading("button", name="Proposal").click()
    assert [name for name in column(page, "Proposal") if name[0] == "P"][:2] == ["P9", "P10"]

    search = page.locator("#table input")
    for typed, found in {"zurich": ["Zürich"], "$x^": ["$x^$"], "no such": []}.items():
        search.fill(typed)
        assert column(page, "Proposal") == found
    search.fill("rejected")
    assert set(column(page, "Proposal")) == set(table.query("group == 'rejected'")["proposal"])
    search.fill("")
    assert len(column(page, "Proposal")) == len(table)


def test_labels_appear_as_typed(page, report):
    assert set(AWKWARD) <= set(column(page, "Proposal"))
    assert set(column(page, "<i>title</i>")) == {"<b>bold</b>"}
    assert "<img src=x>" in page.locator("#reliability").inner_text()
    assert set(AWKWARD) <= set(pictures(report.read_text(encoding="utf-8"))["ranks"])
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 10


@pytest.mark.slow
def test_nothing_overflows_a_phone_or_is_cut_off_in_print(page):
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.emulate_media(media="print")
    box = page.locator("#table .scroller")
    assert box.evaluate("box => box.scrollHeight - box.clientHeight") == 0
