"""The check of a shortcut against a real fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .family import TOLERANCE


class ShortcutMismatch(Exception):
    """A real fit did not bear a shortcut out, so everything is refitted."""


def responses_agree(
    ours: Mapping[str, Any],
    real: Mapping[str, Any],
    tolerance: float = TOLERANCE,
    scales: Mapping[str, float] | None = None,
) -> bool:
    """Tell whether labels are identical, and real values close for their scale."""
    return ours.keys() == real.keys() and all(
        _agree(ours[name], real[name], tolerance, (scales or {}).get(name, 0.0))
        for name in real
    )


def _agree(ours: np.ndarray, real: Any, tolerance: float, scale: float) -> bool:
    real = np.asarray(real)
    if ours.shape != real.shape or "f" not in (real.dtype.kind, ours.dtype.kind):
        return np.array_equal(ours, real)
    scale = max(scale, np.abs(real).max(initial=0.0, where=np.isfinite(real)))
    return np.allclose(ours, real, rtol=0, atol=tolerance * scale)
