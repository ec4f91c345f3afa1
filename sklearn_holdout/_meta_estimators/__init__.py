"""Estimators that hold others: their inner folds, weights and fitted parts."""

from .binding import Binding, bind_metadata
from .inner_folds import InnerSplits, has_inner_folds
from .metadata import RowMetadata
from .parts import last_step

__all__ = [
    "Binding",
    "InnerSplits",
    "RowMetadata",
    "bind_metadata",
    "has_inner_folds",
    "last_step",
]
