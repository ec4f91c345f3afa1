"""Numbers become intervals and tests."""

from .design import Design as Design
from .estimate import Estimate
from .measurement import Measurement as Measurement
from .paired import confidence_set as confidence_set
from .paired import difference as difference
from .proportion import required_test_size
from .proportion import wilson_interval as wilson_interval
from .scales import Bounded as Bounded
from .scales import Linear as Linear

__all__ = ["Estimate", "required_test_size"]
