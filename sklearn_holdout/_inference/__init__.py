"""Numbers become intervals and tests."""

from .design import Design as Design
from .estimate import Estimate
from .halves import measure_by_halves as measure_by_halves
from .influence import measure as measure
from .influence import measure_columns as measure_columns
from .influence import measure_mean as measure_mean
from .measurement import Measurement as Measurement
from .paired import confidence_set as confidence_set
from .paired import difference as difference
from .proportion import required_test_size
from .proportion import wilson_interval as wilson_interval
from .scales import Bounded as Bounded
from .scales import Linear as Linear

__all__ = ["Estimate", "required_test_size"]
