"""What users pass becomes checked arrays, once."""

from .arrays import BoolArray, FloatArray, IntArray
from .costs import cost_matrix
from .labels import Labels, encode_labels
from .messages import brief, brief_list
from .rows import as_column, check_length, count_rows, take_rows
from .scalars import check_choice, check_count, check_flag, check_share
from .seeds import Seed, as_random_state
from .weights import check_weights

__all__ = [
    "BoolArray",
    "FloatArray",
    "IntArray",
    "Labels",
    "Seed",
    "as_column",
    "as_random_state",
    "brief",
    "brief_list",
    "check_choice",
    "check_count",
    "check_flag",
    "check_length",
    "check_share",
    "check_weights",
    "cost_matrix",
    "count_rows",
    "encode_labels",
    "take_rows",
]
