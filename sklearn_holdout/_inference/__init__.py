"""Numbers become intervals and tests."""

from .estimate import Estimate
from .proportion import required_test_size, wilson_interval

__all__ = ["Estimate", "required_test_size", "wilson_interval"]
