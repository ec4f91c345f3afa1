"""The check of a shortcut against a real fit."""

from typing import Any

import numpy as np
from scipy import sparse

from .base import TOLERANCE

DISAGREED = "the shortcut disagreed with a real fit"


def agree(ours: Any, real: Any, tolerance: float = TOLERANCE, scale: float = 0) -> bool:
    """Tell whether labels are identical, and real values close for their scale."""
    if sparse.issparse(ours) or sparse.issparse(real):
        return (
            type(ours) is type(real)
            and ours.shape == real.shape
            and abs(ours - real).max() <= tolerance * abs(real).max()
        )
    ours, real = np.asarray(ours), np.asarray(real)
    if ours.shape != real.shape or "f" not in (real.dtype.kind, ours.dtype.kind):
        return np.array_equal(ours, real)
    scale = max(scale, np.abs(real).max(initial=0.0, where=np.isfinite(real)))
    return np.allclose(ours, real, rtol=0, atol=tolerance * scale, equal_nan=True)
