"""What users pass becomes checked arrays, once."""

from .arrays import BoolArray, FloatArray, IntArray
from .costs import cost_matrix
from .date_index import find_times
from .durations import Duration
from .factorize import Labels, factorize, hash_weights
from .indices import check_indices
from .labels import encode_labels
from .messages import brief, brief_list
from .rows import as_array, as_column, check_length, count_rows, take_rows
from .scalars import check_choice, check_count, check_flag, check_share
from .seeds import Seed, as_random_state
from .sizes import check_size, check_span, count_part_rows, share_of_rows
from .strata import (
    Indicators,
    Ranks,
    Strata,
    class_names,
    count_classes,
    encode_strata,
    named_strata,
)
from .times import Times, encode_times, read_times
from .weights import check_weights
