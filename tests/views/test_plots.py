import re
import subprocess
import sys
import warnings
from io import BytesIO
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection, QuadMesh
from matplotlib.colors import to_hex

import ermodel as er
from ermodel.results.study import StudyResult
from ermodel.views.plots.kinds import kinds_for
from tests import calls
from tests.views.reading import AWKWARD, draws, league, rows, survey, texts, unconverged


def kinds(result):
    return kinds_for(result.standings()[0])


def bars(ax):
    """The ends of the 90% bars and of the inner ones, from the top row."""
    drawn = [own for own in ax.collections if isinstance(own, LineCollection)][1:]
    return [np.array(own.get_segments())[::-1, :, 0] for own in drawn]


def dashed(ax):
    return [line.get_xdata()[0] for line in ax.lines if line.get_linestyle() == "--"]


def assert_legible(figure):
    """No label, title or legend leaves the figure, and no two overlap."""
    with warnings.catch_warnings(action="error"):
        figure.savefig(BytesIO(), format="raw")
    named = [text for ax in figure.axes for text in [*ax.texts, ax.xaxis.label, ax._left_title]]
    named += [text for sheet in figure.subfigs for text in sheet.texts]
    boxes = [matplotlib.text.Text.get_window_extent(text) for text in named if text.get_text()]
    boxes += [legend.get_window_extent() for sheet in figure.subfigs for legend in sheet.legends]
    page = figure.bbox.padded(1)
    assert all(page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1) for box in boxes)
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in combinations(boxes, 2))
    assert all(ax.get_window_extent().width > 0.15 * page.width for ax in figure.axes[:1])


def test_the_funding_plot_shows_the_table():
    decision = calls.call().fund(6)
    table, figure = decision.table, decision.plot()
    (ax,) = figure.axes
    outer, inner = bars(ax)
    assert rows(ax) == table["proposal"].tolist()
    assert outer.tolist() == table[["rank_q05", "rank_q95"]].to_numpy().tolist()
    assert inner.tolist() == table[["rank_q25", "rank_q75"]].to_numpy().tolist()
    assert dashed(ax) == [decision.line]
    marked = {to_hex(line.get_color()): line for line in ax.lines if line.get_linestyle() == "None"}
    for group, colour in {"funded": "#0072b2", "lottery": "#e69f00", "rejected": "#8c8c8c"}.items():
        own = table[table["group"] == group]
        assert sorted(marked[colour].get_xydata().tolist()) == sorted(
            [er, row] for row, er in own["er"].items()
        )
        assert f"{group} ({len(own)})" in texts(figure)
    assert len({line.get_marker() for line in marked.values()}) == 3


@pytest.mark.parametrize(("on", "kind"), [("rank", "ranks"), ("effect", "effects")])
def test_the_thick_bars_are_the_intervals_that_made_the_groups(on, kind):
    decision = calls.call().fund(6, on=on, interval=0.7, withdraw="P03")
    figure, group = decision.plot(kind), decision.table["group"].to_numpy()
    (line,), (_, inner) = dashed(figure.axes[0]), bars(figure.axes[0])
    assert "70% interval" in texts(figure)
    assert line == decision.line
    gaps = (line - inner) * (1 if on == "rank" else -1)
    assert ((gaps > 0).all(axis=1) == (group == "funded")).all()
    assert ((gaps < 0).all(axis=1) == (group == "rejected")).all()


def test_rankograms_and_the_heat_map_show_the_rank_probabilities():
    ranking = calls.call()
    exact = ranking.rank_probabilities()
    (mesh,) = ranking.plot("heatmap").axes[0].findobj(QuadMesh)
    np.testing.assert_allclose(mesh.get_array(), exact, atol=1e-12)
    for ax in ranking.plot("rankogram", units=["P04", "P17"]).axes:
        drawn = ax.patches[0].get_data().values
        np.testing.assert_allclose(drawn, exact.sel(unit=ax.get_title("left")), atol=1e-12)


def test_sucra_is_the_area_under_each_curve():
    for curve in calls.call().fund(6, withdraw="P01").plot("cumulative").axes[0].lines[:-1]:
        stated = float(re.match(r"SUCRA (\S+):", curve.get_label())[1])
        assert curve.get_ydata()[:-1].mean() == pytest.approx(stated, abs=0.005)


def test_a_long_ranking_has_nearly_the_exact_curves_without_their_square_table():
    ranking = draws(600)
    exact = ranking.rank_probabilities(cumulative=True)
    for curve in ranking.plot("cumulative").axes[0].lines:
        own = exact.sel(unit=curve.get_label().split(": ")[1], rank=curve.get_xdata())
        assert abs(curve.get_ydata() - own).max() < 0.025  # 10 of the 400 draws, within one bin


def test_every_vote_is_drawn_in_its_proposals_row():
    ax = calls.call().fund(6, withdraw="P02").plot("votes").axes[0]
    (circles,) = ax.findobj(PathCollection)
    counts = np.rint(circles.get_sizes() / circles.get_sizes().min()).astype(int)
    drawn = [(rows(ax)[int(y)], x) for x, y in np.repeat(circles.get_offsets(), counts, axis=0)]
    cast = calls.votes().query("proposal not in ['P02', 'P99']")
    assert sorted(drawn) == sorted(zip(cast["proposal"], cast["grade"].astype(float), strict=True))


def test_the_pooling_plot_has_raw_and_pooled_values_the_centre_and_the_flags():
    flags = league("bayes").flag(bottom=5, threshold=0.3)
    ax, table = flags.plot("pooling").axes[0], flags.table
    drawn = {tuple(point) for line in ax.lines for point in line.get_xydata().tolist()}
    for own, name in [(table, "raw"), (table, "estimate"), (flags.ranking.centre(), "centre")]:
        assert set(zip(own["size"], own[name], strict=True)) <= drawn
    pooled = table.set_index("unit")[["size", "estimate"]]
    assert flags.names
    assert {text.get_text(): text.xy for text in ax.texts} == {
        name: tuple(pooled.loc[name]) for name in flags.names
    }


def test_a_zoom_spans_the_whole_lottery():
    decision = draws(600).fund("30%")
    group = decision.table.set_index("unit")["group"]
    assert (group == "lottery").sum() > 42
    shown = group[rows(decision.plot().axes[1])]
    assert (shown.iloc[0], shown.iloc[-1]) == ("funded", "rejected")


@pytest.mark.parametrize(
    "make",
    [
        lambda: calls.call().fund(6),
        lambda: calls.graded(a=[3, 3], b=[3, 3], c=[3, 3]).fund(1),
        lambda: league("bayes").flag(bottom=5),
        lambda: survey().shortlist(3),
        lambda: draws(50, long=True).fund(0),
        lambda: draws(5000, long=True).fund("30%"),
    ],
    ids=["panel", "tied", "league", "sites", "50 long labels", "5,000 long labels"],
)
@pytest.mark.slow
def test_every_plot_is_legible(make):
    result = make()
    for kind in kinds(result):
        assert_legible(result.plot(kind))


def test_labels_are_drawn_as_typed_whatever_the_users_settings():
    ranking = calls.posterior(range(len(AWKWARD)), labels=AWKWARD, draws=200)
    with matplotlib.rc_context({"text.usetex": True}), warnings.catch_warnings(action="error"):
        for kind in ("ranks", "slopes", "rankogram", "cumulative"):
            figure = ranking.plot(kind)
            figure.savefig(BytesIO(), format="raw", bbox_inches="tight")
            assert all(any(label in text for text in texts(figure)) for label in AWKWARD[1:])


def test_labels_that_differ_only_where_they_are_cut_stay_apart():
    labels = [f"{'a' * 40}{number}{'z' * 40}" for number in range(3)]
    assert len(set(rows(calls.posterior([1, 2, 3], labels=labels).plot().axes[0]))) == 3


@pytest.mark.slow
def test_plotting_leaves_global_state_alone():
    script = """
import sys, matplotlib, numpy, ermodel
before = dict(dict.items(matplotlib.rcParams))
ranking = ermodel.from_draws(numpy.eye(20)[:, :3], best="high")
assert ranking.plot()._repr_png_().startswith(b"\\x89PNG")
assert dict(dict.items(matplotlib.rcParams)) == before and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], check=True)


@pytest.mark.slow
def test_panels_are_stacked_and_can_be_chosen():
    decision = calls.panels(separate=True).fund("30%")
    assert [dashed(ax) for ax in decision.plot().axes] == [
        [line] for line in decision.line.values()
    ]
    (ax,) = decision.plot(panel="B").axes
    assert rows(ax) == decision["B"].table["proposal"].tolist()
    assert len(decision.plot("leniency").axes) == 2
    assert len(calls.panels(separate=False).fund("30%", per_panel=True).plot("leniency").axes) == 1
    assert_legible(decision.plot())


@pytest.mark.slow
def test_a_draw_shows_who_won_even_from_a_folder(tmp_path, monkeypatch):
    calls.skip_reports(monkeypatch)
    decision = calls.panels(separate=True).fund("30%")
    decision.write(tmp_path / "out")
    won = decision.draw("seed").table.query("outcome == 'won'").groupby("panel").size()
    for draw in (decision.draw("seed"), er.draw(tmp_path / "out", public_seed="seed")):
        assert [t for t in texts(draw.plot()) if t.startswith("won")] == [f"won ({n})" for n in won]


def test_each_check_has_a_plot_of_its_own():
    ranking = calls.call()
    titles = {
        "Assessors' leniency": ranking.assessors(),
        "Panel B: assessors' leniency": calls.panels(separate=True).assessors(),
        "How many read each proposal": ranking.design(),
        "Reliability": ranking.reliability(),
        "Rules compared": draws(5).compare_rules(2),
        "Influence: outcomes that change, by assessor": ranking.influence(6, leave_out="A1"),
    }
    for title, check in titles.items():
        assert title in texts(check.plot())


def test_a_studys_figure_shows_its_means():
    result = er.run_study("centres", replicates=4, workers=1, quiet=True)
    figure = result.plot()
    drawn = np.concatenate([own[0].get_xdata() for own in figure.axes[0].containers])
    assert sorted(drawn) == sorted(result.table.query("measure == 'chance: named'")["mean"])
    assert_legible(figure)


def test_calibration_has_a_histogram_for_each_quantity():
    tenths = [(q, f"tenth {n}, %", n, 1.0, 100) for q in ("s", "tau") for n in range(1, 11)]
    table = pd.DataFrame(tenths, columns=["method", "measure", "mean", "mcse", "replicates"])
    table.insert(0, "panels", 1)
    axes = StudyResult("calibration", 0, table).plot().axes
    assert [ax.containers[0].datavalues.tolist() for ax in axes] == [list(range(1, 11))] * 2


def test_an_unconverged_fit_says_so_on_the_picture():
    for kind in ("ranks", "trace"):
        assert any("NOT CONVERGED" in text for text in texts(unconverged().plot(kind)))
    assert not any("NOT CONVERGED" in text for text in texts(calls.call().plot()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "funnel"}, "no plot 'funnel'. It has ranks, effects, slopes, heatmap"),
        ({"kind": ["ranks"]}, "no plot"),
        ({"colour": "red"}, "no option 'colour'. It has units"),
        ({"units": "P1"}, "There is no proposal 'P1'"),
        ({"units": []}, "at least one"),
        ({"panel": "A"}, "Leave it out"),
    ],
)
def test_a_bad_request_is_refused_with_the_remedy(options, message):
    with pytest.raises(er.InputError, match=re.escape(message)):
        calls.call().plot(**options)


def test_a_bad_request_of_panels_is_refused():
    with pytest.raises(er.InputError, match="There are 'A', 'B'"):
        calls.panels(separate=True).plot(panel="C")
    with pytest.raises(er.InputError, match="which panel"):
        calls.panels(separate=True).plot(units="1")
