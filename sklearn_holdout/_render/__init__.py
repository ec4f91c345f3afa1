"""Arrays and strings become text, HTML and plots. Knows no result class."""

from .axes import get_axes, literal, palette
from .folds import Bands, draw_folds
from .intervals import Interval, Reference, draw_intervals
from .page import Page, Table, shorten
from .predictions import draw_confusion, draw_curves, draw_predictions
from .progress import progress_bar

__all__ = [
    "Bands",
    "Interval",
    "Page",
    "Reference",
    "Table",
    "draw_confusion",
    "draw_curves",
    "draw_folds",
    "draw_intervals",
    "draw_predictions",
    "get_axes",
    "literal",
    "palette",
    "progress_bar",
    "shorten",
]
