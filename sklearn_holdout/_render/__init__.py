"""Arrays and strings become text, HTML and plots. Knows no result class."""

from .axes import Canvas
from .curves import Curve, draw_curves
from .document import Document
from .folds import Bands, draw_bands
from .intervals import Interval, Reference, draw_intervals, draw_panels
from .page import Page, Table, shorten
from .predictions import draw_confusion, draw_predictions
from .progress import check_progress, progress_bar
