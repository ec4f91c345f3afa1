"""Splits, classes and groups as bands along the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .._data import FloatArray, IntArray
from .axes import get_axes, literal, palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDES = ("train", "test", "both sides")
_GREYS = ("#A0A0A0", "#606060")
_BAND_HEIGHT = 0.8
_MOST_CLASSES_NAMED = 8


@dataclass(frozen=True)
class Bands:
    """Shares of the rows in each bin, so that a million rows draw as fast as ten.

    ``sides`` is ``[split][train, test, both][bin]``, ``classes`` is ``[class][bin]``,
    and ``group_parity`` flips between 0 and 1 at each change of group. It is None
    if the group changes more often than bins can show.
    """

    edges: IntArray
    sides: FloatArray
    classes: FloatArray | None
    group_parity: IntArray | None
    axis_label: str
    ticks: Sequence[tuple[int, str]]


def draw_bands(
    ax: "Axes | None", bands: Bands, class_names: Sequence[object], title: str
) -> "Axes":
    """Draw a band for each split, then one for the classes and one for the groups."""
    names = [f"split {split}" for split in range(len(bands.sides))]
    ax = get_axes(ax, (8.0, max(2.8, 1.9 + 0.25 * len(names))))
    blue, orange, green, red, *others = palette(7)
    n_sides = 3 if bands.sides[:, 2].any() else 2
    for level, shares in enumerate(bands.sides[:, :n_sides]):
        labels: Sequence[str] = _SIDES if level == 0 else ()
        _stack(ax, bands.edges, level, shares, (_GREYS[0], blue, red), labels)
    if bands.classes is not None:
        n_classes, colours = len(class_names), [orange, green, *others]
        if n_classes > len(colours):
            colours = palette(max(n_classes, 8))
        step = -(-n_classes // _MOST_CLASSES_NAMED)
        labels = [
            "" if index % step else f"class {literal(name, 16)}"
            for index, name in enumerate(class_names)
        ]
        _stack(ax, bands.edges, len(names), bands.classes, colours, labels)
        names.append("class")
    if (parity := bands.group_parity) is not None:
        _stack(ax, bands.edges, len(names), np.eye(2)[parity].T, _GREYS, ())
        names.append("group")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlim=(0, bands.edges[-1]), ylim=(len(names) - 0.5, -0.5))
    ax.set(xlabel=bands.axis_label, title=literal(title, 70))
    ax.set_xticks(*zip(*bands.ticks, strict=True))
    ax.grid(visible=False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    return ax


def _stack(
    ax: "Axes",
    edges: IntArray,
    level: int,
    shares: FloatArray,
    colours: Sequence[str],
    labels: Sequence[str],
) -> None:
    """Fill one band from its foot, a layer for each row of ``shares``."""
    foot = np.full(len(edges) - 1, level + _BAND_HEIGHT / 2)
    for layer, share in enumerate(shares):
        top = foot - _BAND_HEIGHT * share
        layer_patch = ax.stairs(top, edges, baseline=foot, fill=True, linewidth=0)
        layer_patch.set(color=colours[layer], label=labels[layer] if labels else None)
        foot = top
