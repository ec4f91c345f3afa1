"""Values with their intervals, one to a line."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._data import FloatArray
from .axes import get_axes, literal, palette, set_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GREY = "#808080"
# A reference further away than this many times the intervals' span would squash them.
_FURTHEST = 3
_LEGEND_DROP_INCHES = 0.5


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
    ax: "Axes | None",
    rows: Sequence[Interval],
    title: str,
    axis_label: str,
    references: Sequence[Reference],
    legend: tuple[str, str],
) -> "Axes":
    """Draw the rows from the top. ``legend`` names the marked ones and the rest."""
    ax = get_axes(ax, (7.2, min(2.2 + 0.3 * len(rows), 60)))
    _, values, lows, highs, is_marked = map(np.array, list(zip(*rows, strict=True))[:5])
    places, (blue, orange) = np.arange(len(rows)), palette(2)
    styles = [(is_marked, blue, "o", blue), (~is_marked, _GREY, "s", "none")]
    for label, (chosen, colour, marker, fill) in zip(legend, styles, strict=True):
        if chosen.any():
            ax.hlines(places[chosen], lows[chosen], highs[chosen], colour, linewidth=2)
            ax.plot(
                values[chosen],
                places[chosen],
                marker,
                color=colour,
                markerfacecolor=fill,
                label=label,
            )
    if sum(sizes := [len(row.points) for row in rows]):
        points = np.concatenate([row.points for row in rows])
        ax.plot(points, places.repeat(sizes) + 0.25, "|", color=orange, label="folds")
    for reference in references:
        _draw_reference(ax, reference)
    ax.set_yticks(places, [literal(row.name) for row in rows])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    if any(row.text for row in rows):
        right = ax.secondary_yaxis("right")
        right.set_yticks(places, [row.text for row in rows], fontsize="small")
        right.tick_params(length=0)
    ax.set_xlabel(literal(axis_label, 60))
    ax.grid(axis="x", alpha=0.3)
    set_title(ax, title)
    _add_legend_below(ax)
    return ax


def _add_legend_below(ax: "Axes") -> None:
    from matplotlib.transforms import ScaledTranslation

    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes
        + ScaledTranslation(0, -_LEGEND_DROP_INCHES, ax.figure.dpi_scale_trans),
        ncols=2,
        frameon=False,
        fontsize="small",
    )


def _draw_reference(ax: "Axes", reference: Reference) -> None:
    label, value, low, high, is_optional = reference
    left, right = ax.get_xlim()
    if not is_optional:
        green = palette(3)[2]
        ax.axvline(value, color=green, linestyle="--", label=label)
        if high > low:
            ax.axvspan(low, high, color=green, alpha=0.15, linewidth=0)
    elif max(left - value, value - right) <= _FURTHEST * (right - left):
        ax.axvline(value, color=_GREY, linestyle=":", label=label)
    else:
        marker, edge = ("<", 0.01) if value < left else (">", 0.99)
        ax.plot(
            edge,
            0.5,
            marker,
            color=_GREY,
            transform=ax.transAxes,
            label=f"{label}, off the scale",
        )
