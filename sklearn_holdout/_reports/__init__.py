"""Evaluations, comparisons and audits of splits."""

from .describe import describe_splits
from .split_summary import SplitSummary

__all__ = [
    "SplitSummary",
    "describe_splits",
]
