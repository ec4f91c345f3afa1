"""Classic problems whose distributions, and so Bayes errors, are known."""

from .._bayes.densities.composite import Independent, Mixture
from ._classic import fukunaga, led, ringnorm, ripley, threenorm, twonorm, waveform

__all__ = [
    "Independent",
    "Mixture",
    "fukunaga",
    "led",
    "ringnorm",
    "ripley",
    "threenorm",
    "twonorm",
    "waveform",
]
