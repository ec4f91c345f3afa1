"""Numbers become intervals and tests."""

from .design import Design
from .estimate import Estimate
from .measurement import Measurement
from .paired import confidence_set, difference
from .proportion import required_test_size, wilson_interval
from .scales import Bounded, Linear
