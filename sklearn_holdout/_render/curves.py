"""Named curves, each with a band."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._data import FloatArray
from .axes import GREY, Canvas, get_axes, legend_below, literal, palette, set_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE_STYLES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_HUES = 6
_MOST_MARKERS = 20


class Curve(NamedTuple):
    """A line and the ends of its band: arrays of shape (n_points,)."""

    label: str
    x: FloatArray
    y: FloatArray
    low: FloatArray
    high: FloatArray

    @classmethod
    def of(cls, label: str, x: Any, points: Sequence[Any]) -> "Curve":
        """Join points that each have a ``value``, a ``low`` and a ``high``."""
        ends = np.reshape([(p.value, p.low, p.high) for p in points], (-1, 3))
        return cls(label, x, *ends.T)


def draw_curves(
    ax: Canvas,
    curves: Sequence[Curve],
    references: Sequence[Curve],
    title: str,
    axis_labels: tuple[str, str],
    limits: tuple[float, float] | None = (-0.02, 1.02),
) -> "Axes":
    """Draw curves, and grey references without bands.

    ``limits`` are those of y, for x from 0 to 1. Without them, the view fits the data.
    """
    is_named = len(curves) <= _HUES * len(_LINE_STYLES)
    n_columns = 1 if len(curves) <= _HUES else 2
    n_lines = (len(curves) * is_named + len(references) + n_columns - 1) // n_columns
    ax = get_axes(ax, (4.6 + 1.4 * n_columns, 4.9 + 0.2 * n_lines))
    colours, entries = palette(_HUES), []
    for index, (label, x, y, low, high) in enumerate(curves):
        colour = colours[index % _HUES]
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        (line,) = ax.plot(
            x,
            y,
            color=colour,
            linestyle=_LINE_STYLES[index // _HUES % len(_LINE_STYLES)],
            marker="o" if len(x) <= _MOST_MARKERS else "",
            markersize=4,
        )
        entries += [(line, literal(label, 70))] * is_named
    for reference, style in zip(references, (":", "--"), strict=False):
        (line,) = ax.plot(reference.x, reference.y, style, color=GREY, linewidth=1)
        entries.append((line, reference.label))
    ax.set(xlabel=axis_labels[0], ylabel=axis_labels[1])
    if limits:
        ax.set(xlim=(-0.02, 1.02), ylim=limits)
    ax.grid(alpha=0.3)
    set_title(ax, title)
    legend_below(ax, entries, n_columns)
    return ax
