"""Predictions become numbers: a metric's value, and what its interval needs."""

from .calibration import measure_calibration
from .catalogue import natural_name
from .forecasts import naive_forecasts
from .metric import LABELS, SCORES
from .replay import Replay
from .row_mean import measure_mean
from .scorer import RowScorer, RowScores, Scorer
from .scoring import (
    POOLED_RANKS,
    Scoring,
    asks_for_labels,
    named_scorer,
    note_lone_classes,
    read_scoring,
)
from .sklearn_scorers import for_scikit_learn
