"""Evaluations, comparisons and audits of splits."""

from .compare import compare_estimators
from .comparison import Comparison
from .describe import describe_splits
from .evaluation import Evaluation
from .one_model import evaluate
from .split_summary import SplitSummary

__all__ = [
    "Comparison",
    "Evaluation",
    "SplitSummary",
    "compare_estimators",
    "describe_splits",
    "evaluate",
]
