"""An opened row and the report after a draw, in real browsers."""

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

import ermodel as er
from tests import calls
from tests.views.browsing import PHONE

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A folder after its draw, and that draw."""
    votes, out = calls.votes(), tmp_path_factory.mktemp("drawn") / "out"
    labels = votes["proposal"].unique()[:20]
    info = {
        "proposal": labels,
        "title": [*labels[:18], "Untitled", "Untitled"],
        "home": ["Bern", MARKUP] * 10,
        "career": ["early"] * 5 + ["late"] * 15,
    }
    ranking = er.fit_panel(votes, best="high", info=pd.DataFrame(info), quiet=True)
    with pytest.MonkeyPatch.context() as patch:  # these pages' plots have tests of their own
        patch.setattr("ermodel.views.pages.pictures.kinds_for", lambda _: [])
        ranking.fund(7, prefunded="P01").write(out)
    return out, er.draw(out, MARKUP)


def opened(page):
    """The label of the row above the one explanation that is open, and that explanation."""
    (told,) = WebDriverWait(page.browser, 10, 0.02).until(
        lambda _: [*filter(None, page.texts(".told"))]
    )
    return page.run(
        "return document.querySelector('.why').previousElementSibling.cells[0].textContent"
    ), told


def test_one_with_no_row_is_found_by_the_search_and_explained(visit, drawn):
    page = visit(drawn[0] / "report.html")
    page.search("p01")
    assert page.texts("#rowless summary") == ["P01: funded beforehand"]
    assert "Below the table: 1 more" in page.find("#table output").text
    page.click(page.find("#rowless details:not([hidden]) summary"))
    WebDriverWait(page.browser, 10, 0.02).until(lambda _: page.texts("#rowless .outcome"))
    assert page.texts("#rowless .outcome")[0].startswith("Funded beforehand")


def test_after_the_draw_the_first_screen_has_the_winners_the_reserve_and_the_seed(visit, drawn):
    out, draw = drawn
    page = visit(out / "report.html")
    assert page.texts("[data-group=won] li") == draw.winners
    assert page.texts("[data-group=reserve] li") == draw.reserve
    assert page.texts("[data-group=prefunded] li") == ["P01"]
    assert page.in_sight(page.find_all("[data-group=reserve] li")[-1])
    assert f"“{MARKUP}”" in page.find(".findings").text
    assert page.column("Outcome") == draw.table["outcome"].tolist()
    assert [cell for cell in page.texts("#table td") if "%" in cell] == []

    assert page.texts("#portfolio summary") == ["By home", "By career", "By title"]
    assert MARKUP in page.texts("#portfolio td")
    assert "early" not in page.texts("#portfolio td")
    page.click(page.find_all("#portfolio summary")[1])
    assert "early" in page.texts("#portfolio td")
    page.click(page.find("#decision a"))
    assert "Chance of funding" in page.texts("#table th")


def test_a_row_opens_by_mouse_and_keeps_its_own_words_when_sorted(visit, drawn):
    out, draw = drawn
    page, loser = visit(out / "report.html"), draw.reserve[1]
    page.choose(draw.winners[0])
    assert "it won in the lottery" in opened(page)[1]
    page.choose(loser)
    page.sort("Proposal")
    label, told = opened(page)
    assert label == loser
    assert all(sentence in told for sentence in draw.explain(loser).findings)  # the seed as typed
    page.search("no such")
    assert page.texts(".told") == []


def test_a_row_opens_and_closes_by_keyboard(visit, drawn):
    out, draw = drawn
    page = visit(out / "report-before-draw.html")
    page.run("arguments[0].focus()", page.find("#table tr.unit button"))
    place = draw.table["proposal"].tolist().index(draw.reserve[0])
    page.press(*[Keys.ARROW_DOWN] * place, Keys.ENTER)
    label, told = opened(page)
    assert label == draw.reserve[0]
    assert "In the lottery, where its chance of funding is" in told
    page.press(Keys.ESCAPE)
    assert page.texts(".told") == []


def test_on_a_phone_the_last_row_opens_within_sight(visit, drawn):
    out, draw = drawn
    page = visit(out / "report.html", PHONE)
    page.choose(draw.table["proposal"].iloc[-1])
    opened(page)
    assert page.in_sight(page.find(".told .outcome"))
    page.run("document.querySelector('#table .scroller').scrollLeft = 300")
    box = page.run("return document.querySelector('.told').getBoundingClientRect()")
    assert 0 <= box["left"] < box["right"] <= PHONE[0]
    assert page.run("return document.documentElement.scrollWidth") <= PHONE[0]


def test_an_applicants_sheet_fits_a_phone_and_leads_with_the_verdict(visit, drawn, tmp_path):
    told = drawn[1].explain(drawn[1].reserve[0])
    told.report(tmp_path / "sheet.html")
    page = visit(tmp_path / "sheet.html", PHONE)
    assert page.find(".outcome").text == "Not funded: it is 1st on the reserve list."
    assert page.in_sight(page.find(".outcome"))
    assert f"“{MARKUP}”" in page.find("body").text
    assert page.run("return document.documentElement.scrollWidth") <= PHONE[0]
