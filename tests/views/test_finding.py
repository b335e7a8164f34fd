"""Finding a unit in a plot: by its row, by pointing at its mark, and by its printed name."""

from functools import cache
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from selenium.webdriver import ActionChains, Keys

import ermodel as er
from ermodel.views.plots.canvas import svg
from ermodel.views.plots.kinds import kinds_for
from ermodel.views.plots.marks import GROUPS
from ermodel.views.plots.spots import located
from tests import calls
from tests.views.browsing import PHONE
from tests.views.reading import league, rows, texts

# The colours of the picture itself, along the line through the middle of a ring.
BENEATH = """const [ring] = arguments, image = ring.parentElement.querySelector("img");
    const canvas = Object.assign(document.createElement("canvas"), { width: 3000 });
    const [box, all] = [ring, image].map((own) => own.getBoundingClientRect());
    const scale = canvas.width / all.width;
    canvas.height = scale * all.height;
    const pen = canvas.getContext("2d");
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    const [x, y] = [box.x + box.width / 2 - all.x, box.y + box.height / 2 - all.y];
    const colour = (aside) => pen.getImageData(scale * (x + aside), scale * y, 1, 1).data;
    return arguments[1].map((aside) => [...colour(aside).slice(0, 3)])"""


@cache
def sites():
    table = er.simulate_survey(70).table
    columns = {"site": "site", "count": "total", "effort": "visits"}
    return er.fit_sites(table, **columns, method="empirical", quiet=True)


@cache
def hospitals():
    table = er.simulate_league(150).table
    columns = {name: name for name in ("unit", "estimate", "se")}
    return er.fit_league(table, **columns, best="high", method="empirical", quiet=True)


@cache
def sharp():
    values = np.random.default_rng(0).normal(-np.arange(700.0), 0.3, (400, 700))
    return er.from_draws(values, best="high", quiet=True)


# Each result, and the group of the unit that is looked for.
CASES = {
    "funding": (lambda: calls.call().fund(6), "lottery"),
    "per panel": (lambda: calls.panels(False).fund("30%", per_panel=True), "funded"),
    "separate": (lambda: calls.panels(True).fund("30%"), "rejected"),
    "drawn": (lambda: calls.call().fund(6).draw("a seed"), "won"),
    "flags": (lambda: league().flag(bottom=5), "flagged"),
    "benchmark": (lambda: hospitals().flag(worse_than="average", threshold=0.85), "flagged"),
    "shortlist": (lambda: sites().shortlist(5), "shortlisted"),
    "long": (lambda: sharp().flag(top=20), "flagged"),
}
QUICK = ("funding", "flags", "long")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """With only the main plot, which spares most of the time."""

    @cache
    def of_case(name):
        result, path = CASES[name][0](), tmp_path_factory.mktemp("report") / "report.html"
        with patch("ermodel.views.pages.pictures.kinds_for", lambda own: kinds_for(own)[:1]):
            result.report(path)
        return result, path

    return of_case


def assert_on_mark(page, ring, group):
    (colour,) = page.run(BENEATH, ring, [0])
    assert colour == pytest.approx(255 * np.array(to_rgb(GROUPS[group][0])), abs=9)


def point_at_marked(page, then):
    """Notes where the last ring is, does `then`, and moves the pointer to that point."""
    ring = page.find_all(".pin.marked")[-1]
    frame = ring.find_element("xpath", "..")
    x, y = (ring.rect[axis] + 10 - frame.rect[axis] for axis in "xy")
    then()
    point = page.run(
        """const [frame, x, y] = arguments;
        scrollBy(0, frame.getBoundingClientRect().y + y - innerHeight / 2);
        const box = frame.getBoundingClientRect();
        return [box.x + x, box.y + y].map(Math.round)""",
        *(frame, x, y),
    )
    actions = ActionChains(page.browser, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(*point)
    return actions


@pytest.mark.parametrize(
    "name", [own if own in QUICK else pytest.param(own, marks=pytest.mark.slow) for own in CASES]
)
def test_a_chosen_row_is_marked_on_its_own_mark_and_that_mark_names_it(visit, report, name):
    (result, path), group = report(name), CASES[name][1]
    page, part = visit(path), result.standings()[-1]
    places = np.flatnonzero(part.groups == group)
    label = part.table.iloc[places[-1 if part.end == "bottom" else 0], 0]
    if part.panel:
        page.filter("panel", part.panel)
    page.choose(label)
    page.click(page.find(".jump"))
    figure, ring = page.find_all("figure:has(.pin)"), page.find_all(".pin.marked")[-1]
    assert [own.get_attribute("data-panel") for own in figure] == [part.panel]
    assert page.in_sight(ring.find_element("tag name", "button"))
    assert_on_mark(page, ring, group)
    tag = ring.find_element("tag name", "span").rect
    for start, extent in {"x": "width", "y": "height"}.items():  # so it hides neither kind of bar
        assert not tag[start] <= ring.rect[start] + 10 <= tag[start] + tag[extent]

    point_at_marked(page, lambda: page.choose(label)).perform()
    assert not page.find_all(".pin.marked")
    named = f"{label} ({f'panel {part.panel}, ' * bool(part.panel)}{group})"
    assert named in page.find(".pin.pointed").text.splitlines()


def test_a_mark_in_a_crowd_is_found_too(visit, report):
    result, path = report("long")
    page = visit(path)
    page.choose(result.table["unit"][400])
    (ring,) = page.find_all(".pin.marked")
    # A mark in a crowd is a blurred pixel or two, so it has no exact colour.
    pixels = list(range(-50, 51))
    assert abs(pixels[np.sum(page.run(BENEATH, ring, pixels), axis=1).argmin()]) <= 1


def test_a_click_on_a_mark_chooses_its_row_even_if_that_is_filtered_out(visit, report):
    result, path = report("flags")
    page, label = visit(path, PHONE), result.names[0]
    page.choose(label)
    point_at_marked(page, lambda: page.search("no such unit")).click().perform()
    page.click(page.find(".pin.marked button"))
    assert page.texts(".chosen > td:first-child") == [label]
    assert page.in_sight(page.find(".chosen button"))
    assert page.find("#table input").get_property("value") == ""


@pytest.mark.parametrize("size", [PHONE, (1200, 800)])
def test_a_keyboard_enlarges_a_plot_and_pans_it(visit, report, size):
    page = visit(report("funding")[1], size)
    image, before = page.find("figure img"), page.find("figure img").size["width"]
    page.run("document.querySelector('#table .scroller .unit button').focus()")
    page.press(*[Keys.TAB] * len(page.find_all("#rowless summary")), Keys.TAB, Keys.ENTER)
    assert image.size["width"] > 1.5 * before
    assert page.browser.switch_to.active_element == page.find("figure .scroller")
    assert page.run("const all = document.documentElement; return all.scrollWidth <= innerWidth")
    page.press(Keys.ESCAPE)
    assert image.size["width"] == before


def test_a_plans_units_are_found_too(visit, tmp_path):
    plan = calls.call().triage(6)
    plan.report(tmp_path / "plan.html")
    page, last = visit(tmp_path / "plan.html"), plan.table.iloc[-1]
    page.filter("group", "reject")
    page.choose(last["proposal"])
    assert_on_mark(page, page.find(".pin"), "rejected")
    assert all(cell.endswith("%") for cell in page.column("Chance above the line"))


@pytest.mark.slow
def test_the_reports_plots_name_many_flags_and_the_best_sites(visit, report):
    named = """const source = document.querySelector("figure img").src.split(",")[1];
        return [...new DOMParser().parseFromString(atob(source), "text/xml")
            .querySelectorAll("text")].map((own) => own.textContent)"""
    for case, least in {"benchmark": 16, "shortlist": 5}.items():
        result, path = report(case)
        assert len(result.names) >= least
        assert set(result.names[:40]) <= set(visit(path).run(named))


@pytest.mark.parametrize(
    "kind", ["funnel", "pooling", "size", "effort", "ranks", "joint", "estimates"]
)
def test_each_unit_is_located_where_the_picture_has_a_mark(kind):
    plot = league().flag(bottom=5).plot(kind)
    picture = ElementTree.fromstring(svg(plot))
    size = np.array(picture.get("viewBox").split()[2:], dtype=float)
    uses = [own for own in picture.findall(".//{*}use") if own.get("x")]
    drawn = np.array([[own.get("x"), own.get("y")] for own in uses], dtype=float)
    places, points = located(plot)
    assert sorted(places) == list(range(40))
    assert abs(points[:, None] * size - drawn).max(axis=2).min(axis=1).max() < 0.01


@pytest.mark.parametrize("kind", ["ranks", "chances", "estimates", "pairs", "effort", "pooling"])
@pytest.mark.slow
def test_a_long_shortlist_is_shown_from_the_best_site(kind):
    shortlist = sites().shortlist(45)
    assert len(shortlist.names) > 42
    figure = shortlist.plot(kind)
    assert set(shortlist.names[:20]) <= set(texts(figure))
    if kind in ("effort", "pooling"):
        assert f"40 of the {len(shortlist.names)} shortlisted are" in figure.axes[0].get_xlabel()


def test_the_zoom_of_flags_has_the_worst_and_the_edge():
    flags = sharp().flag(bottom=100)
    shown, order = rows(flags.plot("ranks").axes[1]), flags.table["unit"].tolist()
    assert shown == order[594:606] + order[-30:]


@pytest.mark.slow
def test_a_plain_ranking_names_its_best():
    assert rows(sites().plot().axes[0]) == sites().table["site"][:5].tolist()
