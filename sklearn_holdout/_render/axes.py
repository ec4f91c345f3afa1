"""What every plot shares."""

import textwrap
from typing import TYPE_CHECKING

from .page import shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#F0E442")


def get_axes(ax: "Axes | None", size: tuple[float, float] = (6.4, 4.0)) -> "Axes":
    """Return ``ax``, or the axes of a new figure of this size in inches."""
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
    lines = textwrap.wrap(shorten(title, 200), max(30, int(inches * 11)))
    ax.set_title("\n".join(literal(line, 200) for line in lines), fontsize="medium")


def palette(n_colours: int) -> list[str]:
    """Return colours that suit colour-blind readers: distinct hues, else a ramp."""
    if n_colours <= len(_COLOURS):
        return list(_COLOURS[:n_colours])
    from matplotlib import colormaps, colors

    ramp = colormaps["viridis"].resampled(n_colours)
    return [colors.to_hex(ramp(index)) for index in range(n_colours)]
