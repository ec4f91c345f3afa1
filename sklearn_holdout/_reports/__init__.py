"""Evaluations, comparisons and audits of splits."""

from .compare import compare_estimators
from .evaluate import evaluate
from .from_dict import from_dict
from .from_predictions import compare_predictions, evaluate_predictions
from .results.comparison import Comparison
from .results.evaluation import Evaluation
from .splits.describe import describe_splits
from .splits.summary import SplitSummary

__all__ = [
    "Comparison",
    "Evaluation",
    "SplitSummary",
    "compare_estimators",
    "compare_predictions",
    "describe_splits",
    "evaluate",
    "evaluate_predictions",
    "from_dict",
]
