"""Predictions against the truth: a confusion matrix, or a scatter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._data import FloatArray
from .axes import GREY, Canvas, get_axes, literal, palette, set_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NUMBERED_CLASSES = 12
_MOST_NAMED_CLASSES = 40
_MOST_POINTS = 5_000


def draw_confusion(
    ax: Canvas, matrix: np.ndarray, names: Sequence[Any], title: str
) -> "Axes":
    """Colour each cell by its share of the true class, so that rare classes show."""
    side = 5.2 if len(names) <= _MOST_NUMBERED_CLASSES else 7.6
    ax = get_axes(ax, (side + 1, side))
    totals = matrix.sum(axis=1, keepdims=True)
    shares = matrix / np.where(totals > 0, totals, 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="share of the true class", shrink=0.8)
    places = range(0, len(names), -(-len(names) // _MOST_NAMED_CLASSES))
    labels = [literal(names[place], 16) for place in places]
    is_crowded = sum(len(label) + 2 for label in labels) > 45
    ax.set_xticks(places, labels, rotation=90 * is_crowded, fontsize="small")
    ax.set_yticks(places, labels, fontsize="small")
    if len(names) <= _MOST_NUMBERED_CLASSES:
        for (true, predicted), count in np.ndenumerate(matrix):
            ax.text(
                predicted,
                true,
                _spell_count(count),
                color="white" if shares[true, predicted] > 0.55 else "black",
                fontsize="medium" if len(names) <= 5 else "x-small",
                horizontalalignment="center",
                verticalalignment="center",
            )
    ax.set(xlabel="predicted", ylabel="true")
    set_title(ax, title)
    return ax


def _spell_count(count: float) -> str:
    return f"{count:.0f}" if 100 <= count < 1e6 else f"{count:.3g}"


def draw_predictions(
    ax: Canvas, truth: FloatArray, predicted: FloatArray, title: str
) -> "Axes":
    """Draw points, or their density where they would hide each other."""
    ax = get_axes(ax, (5.8, 5.2))
    if len(truth) <= _MOST_POINTS:
        alpha = float(np.clip(300 / len(truth), 0.15, 0.7))
        ax.scatter(truth, predicted, 12, palette(1), alpha=alpha, linewidths=0)
    else:
        cells = ax.hexbin(truth, predicted, gridsize=60, bins="log", linewidths=0)
        ax.figure.colorbar(cells, ax=ax, label="predictions")
    centre = float(truth.mean())
    ax.axline((centre, centre), slope=1, color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel="actual", ylabel="predicted")
    set_title(ax, title)
    return ax
