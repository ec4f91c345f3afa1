"""Evaluations, comparisons and audits of splits."""

from .compare import compare_estimators
from .evaluate import evaluate
from .results.comparison import Comparison
from .results.evaluation import Evaluation
from .splits.describe import describe_splits
from .splits.summary import SplitSummary

__all__ = [
    "Comparison",
    "Evaluation",
    "SplitSummary",
    "compare_estimators",
    "describe_splits",
    "evaluate",
]
