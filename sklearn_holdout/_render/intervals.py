"""Values with their intervals, one to a line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._data import FloatArray
from .axes import GREY, Canvas, get_axes, legend_below, literal, palette, set_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A reference further away than this many times the intervals' span would squash them.
_FURTHEST = 3
# The room, in lines, that a panel's tick labels take.
_TICK_ROOM = 1.1


class Interval(NamedTuple):
    """A line of the plot. ``points`` are drawn under it, and ``text`` at the right."""

    name: str
    value: float
    low: float
    high: float
    is_marked: bool
    points: FloatArray = np.empty(0)
    text: str = ""


class Reference(NamedTuple):
    """A vertical line and its band. An optional one may lie outside the view."""

    label: str
    value: float
    low: float
    high: float
    is_optional: bool = False


def draw_intervals(
    ax: Canvas,
    rows: Sequence[Interval],
    title: str,
    axis_label: str,
    references: Sequence[Reference],
    legend: tuple[str, str],
) -> "Axes":
    """Draw the rows from the top. ``legend`` names the marked ones and the rest."""
    ax = get_axes(ax, (8.0, 2.2 + 0.3 * len(rows)))
    _draw_rows(ax, rows, legend, references)
    _name_rows(ax, np.arange(len(rows)), rows)
    ax.set_xlabel(literal(axis_label, 90))
    set_title(ax, title)
    legend_below(ax, list(zip(*ax.get_legend_handles_labels(), strict=True)), 2)
    return ax


def draw_panels(ax: Canvas, panels: Sequence[Sequence[Interval]], title: str) -> "Axes":
    """Draw sets of rows one below the other, each set on a scale of its own."""
    heights = [len(rows) + _TICK_ROOM for rows in panels]
    ax = get_axes(ax, (8.0, 1.4 + 0.3 * sum(heights)))
    places: list[float] = []
    entries: dict[str, object] = {}
    for top, rows in zip(np.cumsum([0, *heights]), panels, strict=False):
        bounds = (0, top - 0.6, 1, len(rows) + 0.2)
        panel = ax.inset_axes(bounds, transform=ax.transData)
        _draw_rows(panel, rows, ("value and interval", ""), [])
        panel.set_yticks([])
        panel.tick_params(labelsize="small")
        places += list(top + np.arange(len(rows)))
        entries |= dict(zip(*panel.get_legend_handles_labels()[::-1], strict=True))
    ax.set(xlim=(0, 1), ylim=(places[-1] + 0.6, -0.6), xticks=[], frame_on=False)
    _name_rows(ax, np.array(places), [row for rows in panels for row in rows])
    set_title(ax, title)
    legend_below(ax, [(artist, label) for label, artist in entries.items()], 2)
    return ax


def _draw_rows(
    ax: "Axes",
    rows: Sequence[Interval],
    legend: tuple[str, str],
    references: Sequence[Reference],
) -> None:
    _, values, lows, highs, is_marked = map(np.array, list(zip(*rows, strict=True))[:5])
    places, (blue, orange) = np.arange(len(rows)), palette(2)
    ends = np.array([lows, highs])
    ax.update_datalim([(end, 0) for end in ends[np.isfinite(ends)]] or [(np.nan, 0)])
    if sum(sizes := [len(row.points) for row in rows]):
        points = np.concatenate([row.points for row in rows])
        ax.plot(points, places.repeat(sizes) + 0.25, "|", color=orange, label="folds")
    styles = [(is_marked, blue, "o", blue), (~is_marked, GREY, "s", "white")]
    for label, (chosen, colour, marker, fill) in zip(legend, styles, strict=True):
        if chosen.any():
            style = {"color": colour, "markerfacecolor": fill, "label": label}
            ax.plot(values[chosen], places[chosen], marker, **style)  # type: ignore[arg-type]
    for reference in references:
        _draw_reference(ax, reference)
    # An end that is infinite runs to the edge.
    ax.set(xlim=ax.get_xlim(), ylim=(len(rows) - 0.4, -0.6))
    colours = np.where(is_marked, blue, GREY).tolist()
    lows, highs = ends.clip(*ax.get_xlim())
    ax.hlines(places, lows, highs, colors=colours, linewidth=2, zorder=1)
    ax.set_axisbelow(True)
    ax.grid(axis="x", alpha=0.3)


def _name_rows(ax: "Axes", places: np.ndarray, rows: Sequence[Interval]) -> None:
    ax.set_yticks(places, [literal(row.name, 36) for row in rows])
    if any(row.text for row in rows):
        right = ax.secondary_yaxis("right")
        right.set_yticks(places, [row.text for row in rows], fontsize="small")
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)


def _draw_reference(ax: "Axes", reference: Reference) -> None:
    label, value, low, high, is_optional = reference
    left, right = ax.get_xlim()
    if not is_optional:
        green = palette(3)[2]
        ax.axvline(value, color=green, linestyle="--", label=label)
        if high > low:
            ax.axvspan(low, high, color=green, alpha=0.15, linewidth=0)
    elif max(left - value, value - right) <= _FURTHEST * (right - left):
        ax.axvline(value, color=GREY, linestyle=":", label=label)
    else:
        marker, edge = ("<", 0.01) if value < left else (">", 0.99)
        ax.plot(
            edge,
            0.5,
            marker,
            color=GREY,
            transform=ax.transAxes,
            label=f"{label}, off the scale",
        )
