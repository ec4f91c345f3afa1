"""Arrays and strings become text, HTML and plots. Knows no result class."""

from .axes import get_axes, literal, palette
from .folds import Bands, draw_folds
from .page import Page, Table, shorten

__all__ = [
    "Bands",
    "Page",
    "Table",
    "draw_folds",
    "get_axes",
    "literal",
    "palette",
    "shorten",
]
