"""A number with its uncertainty."""

import math
from dataclasses import asdict, dataclass
from typing import Any

# Digits are added, up to this many, to show the ends of a narrow interval apart.
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Estimate:
    """A value, its confidence interval, and the method that gave them.

    Attributes
    ----------
    value : float
        The point estimate, which ``float(estimate)`` also gives.
    low, high : float
        The ends of the interval. Both equal ``value`` if it is exact, and both are
        NaN where no claim can be made.
    confidence : float
        How often such an interval holds the truth.
    method : str
        How the value and the interval were found.
    p_value : float or None
        For a difference, the two-sided p-value against no difference.

    Examples
    --------
    >>> from sklearn_holdout import Estimate
    >>> print(Estimate(0.9, 0.826, 0.945, 0.95, "Wilson"))
    0.900 [0.826, 0.945]
    """

    value: float
    low: float
    high: float
    confidence: float
    method: str
    p_value: float | None = None

    def __post_init__(self) -> None:
        for name in ("value", "low", "high", "confidence", "p_value"):
            if (number := getattr(self, name)) is not None:
                object.__setattr__(self, name, float(number))

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """Format the value and the interval, each by ``spec``."""
        spec = spec or self._default_spec()
        if math.isnan(self.low) or self.low == self.high:
            return f"{self.value:{spec}}"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)

    def _default_spec(self) -> str:
        numbers = (self.value, self.low, self.high)
        size = max((abs(x) for x in numbers if math.isfinite(x)), default=0.0)
        if size and not 0.01 <= size < 1e6:
            return ".3g"
        decimals = 3 if size < 10 else int(size < 1000)
        while (
            decimals < _MOST_DECIMALS and 0 < self.high - self.low < 10**-decimals / 2
        ):
            decimals += 1
        return f".{decimals}f"

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as valid JSON: a number that is not finite is None."""
        return {
            name: None if isinstance(x, float) and not math.isfinite(x) else x
            for name, x in asdict(self).items()
        }
