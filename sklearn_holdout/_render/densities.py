"""Class densities and decision rules, in one or two dimensions."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._data import FloatArray, IntArray
from .axes import get_axes, literal, palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With more classes than this, names go on the plot, as colours are hard to match.
_MOST_IN_LEGEND = 7
_RULE_STYLES = ("solid", "dashed")
_STRIP = 0.07
# A discrete value is drawn as a cell this many grid points wide.
_POINTS_PER_CELL = 9


class Axis(NamedTuple):
    """A column's name and the sorted values at which everything was evaluated."""

    name: str
    values: FloatArray
    is_discrete: bool

    def edges(self) -> FloatArray:
        """Return the ends of the cells around the values."""
        steps = np.diff(self.values) if len(self.values) > 1 else np.ones(1)
        ends = self.values[[0, -1]] + np.array([-steps[0], steps[-1]]) / 2
        return np.concatenate([ends[:1], self.values[:-1] + steps / 2, ends[1:]])


def draw_line(
    ax: "Axes | None",
    axis: Axis,
    classes: np.ndarray,
    heights: FloatArray,
    rules: Mapping[str, IntArray],
) -> "Axes":
    """Draw a curve per class, and below them a strip of each rule's predictions.

    A prediction of -1, here and in the plane, is left blank.
    """
    ax = get_axes(ax)
    colours = palette(len(classes))
    x, edges = axis.values, axis.edges()
    # A density that is infinite at one point must not flatten the others.
    top = heights.max()
    if not axis.is_discrete:
        top = min(top, 2 * np.sort(heights)[:, -20].max() or top)
    marker = "o" if axis.is_discrete and len(x) < 80 else ""
    for colour, curve in zip(colours, np.minimum(heights, 2 * top), strict=True):
        ax.plot(x, curve, color=colour, marker=marker, markersize=4)
    for index, (name, codes) in enumerate(rules.items()):
        starts = np.flatnonzero(np.diff(codes, prepend=-2))
        ends = edges[np.append(starts, len(x))]
        bottom = -_STRIP * top * (1.3 * index + 1.5)
        ax.broken_barh(
            list(zip(ends[:-1], np.diff(ends), strict=True)),
            (bottom, _STRIP * top),
            facecolors=[
                colours[code] if code >= 0 else "none" for code in codes[starts]
            ],
        )
        at = (edges[0], bottom + _STRIP * top / 2)
        offset: Any = {"xytext": (-4, 0), "textcoords": "offset points"}
        ax.annotate(name, at, ha="right", va="center", fontsize="small", **offset)
        # A great many boundaries would hide the curves and the strip.
        if len(starts) <= 12:
            ax.vlines(ends[1:-1], bottom, top * 1.05, **_rule_style(index))
    ax.set(xlim=edges[[0, -1]], ylim=(bottom - _STRIP * top / 2, top * 1.1))
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top * 1.1])
    ax.set_xlabel(literal(axis.name))
    ax.set_ylabel(f"prior x {'probability' if axis.is_discrete else 'density'}")
    peaks = np.column_stack([x[heights.argmax(1)], heights.max(1).clip(max=top)])
    _name_things(ax, classes, peaks, rules, [axis])
    return ax


def draw_plane(
    ax: "Axes | None",
    axes: Sequence[Axis],
    classes: np.ndarray,
    log_densities: FloatArray,
    levels: FloatArray,
    rules: Mapping[str, IntArray],
) -> "Axes":
    """Draw contours per class, the first rule's regions, and every rule's boundary.

    Arrays over the grid are flat, with the first axis varying fastest.
    """
    from matplotlib.colors import ListedColormap

    ax = get_axes(ax, (6.8, 4.8))
    colours = palette(len(classes))
    (x, across), (y, up) = map(_refine, axes)
    cells = up[:, None] * len(axes[0].values) + across
    ax.pcolormesh(
        *(axis.edges() for axis in axes),
        np.ma.masked_less(next(iter(rules.values())), 0).reshape(
            len(axes[1].values), -1
        ),
        cmap=ListedColormap(colours),
        vmin=-0.5,
        vmax=len(classes) - 0.5,
        alpha=0.18,
        rasterized=True,
    )
    peaks = []
    for colour, logs, own in zip(colours, log_densities, levels, strict=True):
        # Just under each level, so that a flat density gets its outline.
        heights = np.unique(own) - 1e-6
        surface = logs[cells].clip(heights[0] - 5, heights[-1] + 5)
        ax.contour(x, y, surface, heights, colors=colour, linestyles="solid")
        row, column = np.unravel_index(logs[cells].argmax(), cells.shape)
        peaks.append((x[column], y[row]))
    for index, codes in enumerate(rules.values()):
        # Each boundary is drawn once, or two dashed lines would fill each other's gaps.
        for code in np.unique(codes[codes >= 0])[:-1]:
            region = _smooth_region(codes[cells], code, axes)
            ax.contour(x, y, region, [0.5], **_rule_style(index))
    ax.set(xlabel=literal(axes[0].name), ylabel=literal(axes[1].name))
    _name_things(ax, classes, np.array(peaks), rules, axes)
    return ax


def _smooth_region(codes: IntArray, code: int, axes: Sequence[Axis]) -> FloatArray:
    """Return a class's local share beside later ones, whose contour has no stairs."""
    from scipy.ndimage import gaussian_filter

    widths = [0 if axis.is_discrete else 1 for axis in reversed(axes)]
    own, both = (
        gaussian_filter(mask.astype(float), widths)
        for mask in (codes == code, codes >= code)
    )
    return np.ma.masked_where(codes < code, own / np.maximum(both, 1e-9))


def _refine(axis: Axis) -> tuple[FloatArray, IntArray]:
    """Return positions for contours, and the index of the value that each shows."""
    indices = np.arange(len(axis.values))
    if not axis.is_discrete:
        return axis.values, indices
    steps = indices[:, None] + np.linspace(0.01, 0.99, _POINTS_PER_CELL)
    positions = np.interp(steps.ravel(), np.arange(len(indices) + 1), axis.edges())
    return positions, indices.repeat(_POINTS_PER_CELL)


def _rule_style(index: int) -> dict[str, Any]:
    from matplotlib import rcParams

    ink = rcParams["text.color"]
    return {"colors": [ink], "linestyles": _RULE_STYLES[index], "linewidths": 1.3}


def _name_things(
    ax: "Axes",
    classes: np.ndarray,
    peaks: FloatArray,
    rules: Mapping[str, IntArray],
    axes: Sequence[Axis],
) -> None:
    from matplotlib import rcParams
    from matplotlib.lines import Line2D

    entries = []
    for label, colour, peak in zip(classes, palette(len(classes)), peaks, strict=True):
        if len(classes) <= _MOST_IN_LEGEND:
            entries.append((Line2D([], [], color=colour, lw=3), literal(label, 20)))
        else:
            side = "bottom" if len(axes) == 1 else "center"
            ax.annotate(literal(label, 10), peak, ha="center", va=side, size="x-small")
    for name, style in zip(rules, _RULE_STYLES, strict=False):
        entries.append((Line2D([], [], color=rcParams["text.color"], ls=style), name))
    handles, labels = zip(*entries, strict=True)
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for axis, ticks in zip(axes, (ax.xaxis, ax.yaxis), strict=False):
        if axis.is_discrete and len(axis.values) <= 12:
            ticks.set_ticks(axis.values)
