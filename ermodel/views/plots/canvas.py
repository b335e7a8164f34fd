"""Figures that need no pyplot, and leave matplotlib's settings as they were."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine

WIDTH = 7.5  # inches: a page between its margins
INK, FAINT = "#222222", "#d9d9d9"
# For the scripts that matplotlib's own font lacks; those that are installed fill its gaps.
FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS"),
    *("Noto Sans Devanagari", "Noto Sans Thai", "Droid Sans Fallback"),
)
STYLE = {
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed height spares a search for one
    "axes.edgecolor": "#777777",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ececec",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.fonttype": "none",  # the browser sets the text, in whichever script
    "svg.hashsalt": "ermodel",
}


class Plot(Figure):
    """A figure that keeps its style whenever it is drawn, and shows itself in Jupyter."""

    def draw(self, renderer: Any) -> None:
        with styled():
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Any:
        with styled():
            return super().get_tightbbox(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return self.as_bytes(format="png", dpi=100)

    def as_bytes(self, **options: Any) -> bytes:
        file = BytesIO()
        with styled():
            self.savefig(file, **options)
        return file.getvalue()


def figure(drawings: Sequence[Callable[[SubFigure], float]]) -> Plot:
    """A figure with the drawings one below another."""
    with styled():
        plot = Plot(layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.05, hspace=0))
        FigureCanvasAgg(plot)
        grid = plot.add_gridspec(len(drawings), 1)
        heights = [draw(plot.add_subfigure(grid[row])) for row, draw in enumerate(drawings)]
        grid.set_height_ratios(heights)
        plot.set_size_inches(WIDTH, sum(heights))
    return plot


def svg(plot: Plot) -> bytes:
    """The same bytes for the same plot. Crowded parts are bitmaps, which keeps it small."""
    with styled():
        # Laid out here and then frozen, because saving would draw everything twice to do it.
        if engine := plot.get_layout_engine():
            engine.execute(plot)
        plot.set_layout_engine(None)
    return plot.as_bytes(format="svg", dpi=160, metadata={"Date": None, "Creator": None})


@contextmanager
def styled() -> Iterator[None]:
    style = {**STYLE, "font.family": ["sans-serif", *_installed_fallbacks()]}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@cache
def _installed_fallbacks() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in FALLBACK_FONTS if name in installed]
