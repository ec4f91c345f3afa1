"""Predictions become numbers."""

from .base import Metric, Outputs
from .names import (
    LABELS,
    PROBABILITIES,
    SCORES,
    find_metric,
    is_ranking,
    is_row_mean,
    natural_name,
    response_methods,
)
from .others import OtherMetric
from .protocol import RowScorer, RowScores
from .replay import Replay

__all__ = [
    "LABELS",
    "PROBABILITIES",
    "SCORES",
    "Metric",
    "OtherMetric",
    "Outputs",
    "Replay",
    "RowScorer",
    "RowScores",
    "find_metric",
    "is_ranking",
    "is_row_mean",
    "natural_name",
    "response_methods",
]
