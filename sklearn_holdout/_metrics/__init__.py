"""Predictions become numbers."""

from .protocol import RowScorer, RowScores

__all__ = ["RowScorer", "RowScores"]
