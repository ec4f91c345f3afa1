"""Arrays and strings become text, HTML and plots. Knows no result class."""

from .axes import get_axes, literal, palette
from .page import Page, Table

__all__ = ["Page", "Table", "get_axes", "literal", "palette"]
