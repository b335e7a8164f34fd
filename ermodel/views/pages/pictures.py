"""The report's plots, each with a caption that says how to read it."""

import json
from base64 import b64encode
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ermodel.results.standings import Standings
from ermodel.views.plots.canvas import Plot, svg
from ermodel.views.plots.kinds import kinds_for, plot_standings
from ermodel.views.plots.spots import located

CAPTIONS = {
    "ranks": "Each mark is a {noun}'s expected rank, and its bars are the ranks that it could "
    "well have. Where bars overlap widely, the data say little about the order.",
    "effects": "The effect is the model's measure of how good a {noun} is. Ranks come from it, "
    "and it shows how large the differences behind them are.",
    "estimates": "Each {noun}'s estimate on the scale of the data, with its interval.",
    "chances": "Each bar is the chance that a {noun} truly is as the title says, given the "
    "data and the model.",
    "funnel": "Each mark is a {noun}'s own result, before any pooling. If all were truly average, "
    "chance would keep 95% and 99.8% of them inside the grey limits. Green limits also allow for "
    "the usual spread between {noun}s, so one outside those is unusual even among its peers. The "
    "limits do not decide any flag.",
    "pairs": "Read along a row: blue where that {noun} is probably better than the column's, "
    "orange where it is probably worse, and pale where the data do not say.",
    "joint": "A thick bar holds one {noun}'s true rank nine times in ten, so some of them miss. "
    "The thin bars are wide enough to hold every rank at once, nine times in ten.",
    "pooling": "Where there is little data, raw values scatter widely by chance. So each is pulled "
    "towards the fitted centre, and the less data it has, the further. The line and its "
    "bars are no control limits.",
    "size": "This shows which sizes the decision falls on. A small {noun} has little data of its "
    "own, so its chance says less about it than a large one's does.",
    "effort": "Each {noun}'s rank intervals against the effort spent on it. Less effort usually "
    "leaves a wider range of ranks.",
    "slopes": "Lines that cross on the left are where the model changes the raw order. On the "
    "right, uncertainty pulls the ranks towards the middle.",
    "heatmap": "A row for each {noun}, best first; darker is more likely. A narrow diagonal means "
    "a clear order, and a broad one an unclear order.",
    "rankogram": "The chance of each rank, for the {noun}s about the line, or else for the best.",
    "cumulative": "The chance of each rank or better, for {noun}s from across the table. SUCRA is "
    "the area under the curve: 1 is surely first, and 0 surely last.",
    "votes": "The grades that each {noun} received, in the order of the table. A larger circle "
    "is more assessors who agree.",
    "leniency": "How much better or worse than the average assessor each one grades the same "
    "proposals.",
    "trace": "Chains that agree overlap on the left, and stay near zero on the right, where each "
    "line is how far one chain's share of the lower values is from an even share.",
    "predictive": "The data beside data simulated from the fitted model. A dot far "
    "outside its bar is something that the model does not reproduce.",
}


@dataclass(frozen=True)
class Picture:
    kind: str
    source: str  # a data URI
    caption: str
    spots: str = ""  # JSON: each mark's place in the table, and its point in ten-thousandths
    panel: str | None = None  # the places are then counted among that panel's rows


def picture(kind: str, plot: Plot, noun: str = "", of_rows: bool = False) -> Picture:
    """`of_rows` says that the plot's marks stand for the rows of the page's table."""
    source = f"data:image/svg+xml;base64,{b64encode(svg(plot)).decode()}"
    places, points = located(plot)
    marks = np.column_stack([places, np.rint(1e4 * points)]).astype(int).tolist()
    spots = json.dumps(marks, separators=(",", ":")) if marks and of_rows else ""
    return Picture(kind, source, CAPTIONS.get(kind, "").format(noun=noun), spots)


def pictures(standings: Standings, kinds: tuple[str, ...], **options: Any) -> list[Picture]:
    """Those of the kinds that apply."""

    def of_kind(kind: str) -> Picture:
        plot = plot_standings(kind, [standings], **options)
        own = picture(kind, plot, standings.noun, of_rows=True)
        return replace(own, panel=standings.panel)

    apply = kinds_for(standings)
    return [of_kind(kind) for kind in kinds if kind in apply]
