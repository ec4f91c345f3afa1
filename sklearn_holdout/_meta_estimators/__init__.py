"""Estimators that hold others: their inner folds, weights and fitted parts."""

from .binding import Binding, bind_metadata
from .fitted_parts import (
    frozen_parts,
    is_fitted,
    is_wholly_frozen,
    learns_nothing,
    select_fitted_columns,
)
from .inner_folds import InnerSplits, has_inner_folds
from .metadata import RowMetadata
from .parts import last_step
from .validation import WithValidation
