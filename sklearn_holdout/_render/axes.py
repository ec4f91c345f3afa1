"""What every plot shares."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from .page import shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Where to draw: on these axes, on this empty figure, or on a new one.
Canvas: TypeAlias = "Axes | Figure | None"
GREY = "#808080"
_LEGEND_DROP_INCHES = 0.5
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#F0E442")


def get_axes(ax: Any, size: tuple[float, float] = (6.4, 4.0)) -> "Axes":
    """Return ``ax``, or the axes of a new or empty figure of this size in inches."""
    if hasattr(ax, "set_size_inches"):
        ax.set_size_inches(size)
        return ax.add_subplot()
    if ax is not None:
        return ax
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError(
            "Plots need matplotlib. Install the extra 'plot': run "
            'pip install ".[plot]" in the folder of sklearn_holdout.'
        ) from error
    return plt.subplots(figsize=size, layout="constrained")[1]


def literal(text: object, width: int = 30) -> str:
    """Return users' text such that matplotlib does not read it as mathematics."""
    return shorten(str(text), width).replace("$", r"\$")


def set_title(ax: "Axes", title: str) -> None:
    """Set a title that is wrapped to the width of the axes."""
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    lines = textwrap.wrap(
        shorten(title, 200),
        max(30, int(inches * 11)),
        break_long_words=False,
        break_on_hyphens=False,
    )
    ax.set_title("\n".join(literal(line, 200) for line in lines), fontsize="medium")


def legend_below(
    ax: "Axes", entries: Sequence[tuple[Any, str]], n_columns: int
) -> None:
    """Name the artists under the axes. A name may start with an underscore."""
    from matplotlib.transforms import ScaledTranslation

    drop = ScaledTranslation(0, -_LEGEND_DROP_INCHES, ax.figure.dpi_scale_trans)
    ax.legend(
        [artist for artist, _ in entries],
        [label for _, label in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + drop,
        ncols=n_columns,
        frameon=False,
        fontsize="small",
    )


def palette(n_colours: int) -> list[str]:
    """Return colours that suit colour-blind readers: distinct hues, else a ramp."""
    if n_colours <= len(_COLOURS):
        return list(_COLOURS[:n_colours])
    from matplotlib import colormaps, colors

    ramp = colormaps["viridis"].resampled(n_colours)
    return [colors.to_hex(ramp(index)) for index in range(n_colours)]
