"""The colours, markers, labels and axes that the plots share."""

from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ermodel.arrays import Floats, Ints
from ermodel.results.standings import Boundary, Standings
from ermodel.text.wording import panel_name, printable
from ermodel.views.plots.canvas import INK

# The palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072B2 #E69F00 #009E73 #D55E00 #CC79A7 #56B4E9".split()  # noqa: SIM905
GREY = "#8c8c8c"
SERIES = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INK, GREY)
# Each group has a shape too, for pages printed without colour.
GROUPS = {
    "": (BLUE, "o"),
    "funded": (BLUE, "o"),
    "shortlisted": (BLUE, "D"),
    "flagged": (RED, "D"),
    "won": (GREEN, "^"),
    "lottery": (ORANGE, "D"),
    "reserve": (ORANGE, "D"),
    "borderline": (PINK, "^"),
    "rejected": (GREY, "s"),
    "not flagged": (GREY, "o"),
    "not shortlisted": (GREY, "o"),
}
Style = dict[str, Any]  # keywords for matplotlib
LONGEST = 34  # characters of a label
CROWD = 600  # marks beyond which they are drawn as a bitmap


def short(label: str, longest: int = LONGEST) -> str:
    """The label on one line, with its middle cut out if it is long."""
    text = printable(label)
    room = int(longest * len(text) / breadth(text)) if text else 0
    return text if len(text) <= room else f"{text[: room - room // 3 - 1]}…{text[-(room // 3) :]}"


def breadth(text: str) -> float:
    """Roughly how many ordinary letters the text is as wide as."""
    return sum(
        1.8 if east_asian_width(c) in "WF" or c in "MWm" else 1 + c.isupper() / 5 for c in text
    )


def labels(names: Sequence[str], places: Ints, longest: int = LONGEST) -> list[str]:
    """Short labels, after their place in the table if cutting has made any two alike."""
    texts = [short(names[place], longest) for place in places]
    if len(set(texts)) == len(texts):
        return texts
    return [f"{place + 1}. {short(names[place], longest - 4)}" for place in places]


def colours(groups: Iterable[str], strength: float = 1) -> list[str]:
    """Each group's colour, mixed with white. Unlike transparency, that does not build up."""
    tints = {
        group: to_hex(tuple(1 - strength * (1 - part) for part in to_rgb(colour)))  # type: ignore[arg-type]
        for group, (colour, _) in GROUPS.items()
    }
    return [tints[group] for group in groups]


def bar_width(count: int, inches: float = 2) -> float:
    """The width in points at which that many bars fill their room."""
    return float(np.clip(80 * inches / count, 0.4, 3))


def dots(ax: Axes, x: Floats, y: Floats | Ints, groups: Any, size: float = 5, **style: Any) -> None:
    """A marker for each unit by its group, with the grey ones beneath."""
    for group, (colour, marker) in reversed(GROUPS.items()):
        if (own := groups == group).any():
            look = {"color": colour, "ms": size, "mew": 0, "rasterized": len(x) > CROWD, **style}
            ax.plot(x[own], y[own], marker, zorder=2.5 if colour == GREY else 5, **look)


def bars(ax: Axes, at: Floats | Ints, ends: Sequence[Floats], upright: bool, **style: Any) -> None:
    """Like `hlines` or `vlines`, which take ten times as long on a large table."""
    segments = np.stack([np.column_stack([end, at]) for end in ends], axis=1)
    segments = segments[..., ::-1] if upright else segments
    ax.add_collection(LineCollection(list(segments), rasterized=len(at) > CROWD, **style))


def dot_size(count: int) -> float:
    return float(np.interp(np.log10(count), [1.7, 3.7], [5.5, 2]))


def key(label: str, colour: str = INK, **style: Any) -> Line2D:
    """An entry of a legend."""
    return Line2D([], [], label=label, color=colour, solid_capstyle="butt", **style)


def group_keys(groups: Any) -> list[Line2D]:
    counts = {group: int(np.sum(groups == group)) for group in GROUPS if group}
    return [
        key(f"{group} ({count:,})", GROUPS[group][0], marker=GROUPS[group][1], ls="", ms=5)
        for group, count in counts.items()
        if count
    ]


def cut(ax: Axes, boundary: Boundary | None, *, upright: bool = True) -> list[Line2D]:
    """Draw a decision's line, if there is one, and give its entry in the legend."""
    if boundary is None:
        return []
    (ax.axvline if upright else ax.axhline)(boundary.value, color=INK, ls="--", lw=1, zorder=4)
    return [key(boundary.label, ls="--", lw=1)]


def title(
    sheet: SubFigure, text: str, standings: Standings | None = None, sound: bool = True
) -> None:
    """The plot's title, with its panel, and a warning that goes wherever the picture goes."""
    if standings is not None and standings.panel is not None:
        text = f"{panel_name(short(standings.panel, 22))}: {text[0].lower()}{text[1:]}"
    sound = sound and (standings is None or standings.converged)
    warning = "" if sound else "\nNOT CONVERGED: do not rely on this"
    sheet.suptitle(text + warning, x=0.012, ha="left", color=INK if sound else RED)


def legend(sheet: SubFigure, keys: Sequence[Any], columns: int = 3) -> float:
    """Put a legend below the plot, and say how many inches it takes."""
    if keys:
        one_row = sum(len(entry.get_label()) + 8 for entry in keys) < 118
        columns = len(keys) if one_row else columns
        sheet.legend(handles=keys, loc="outside lower center", ncols=columns)
    return 0.19 * -(-len(keys) // columns) + 0.1


def whole_ticks(axis: Axis, count: int, most: int = 7) -> None:
    """Ticks for ranks or places, which begin at 1."""
    ticks = MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]).tick_values(1, max(count, 2))
    kept = [1, *(int(t) for t in ticks if max(1, 0.06 * count) < t <= count)]
    axis.set_ticks(kept, [f"{tick:,}" for tick in kept])


def size_axis(ax: Axes, sizes: Floats, name: str) -> None:
    """The horizontal axis for sizes: logarithmic where they span a wide range."""
    span = sizes.max() / sizes.min()
    if span > 12:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 2000 else (1,)))
        ax.xaxis.set_minor_locator(NullLocator())
    elif (sizes == np.rint(sizes)).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    plain_numbers(ax.xaxis)
    ax.set_xlabel(name.capitalize() + (" (log scale)" if span > 12 else ""))


def plain_numbers(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}".replace("-", "−")))


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.3g}%"))
