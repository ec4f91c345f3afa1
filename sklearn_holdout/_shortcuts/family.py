"""What a shortcut is given, and what it must give back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._data import BoolArray, FloatArray, brief
from .._splitters.splits import Splits

Rule: TypeAlias = Callable[[Any], bool]

# Real values must agree with refitting to this share of their scale.
TOLERANCE = 1e-8


class NotCovered(Exception):
    """A shortcut does not apply here. The message says why; the model is refitted."""


class Scaler(NamedTuple):
    """The settings of a ``StandardScaler`` that is fitted, unweighted, on each fold."""

    with_mean: bool = False
    with_std: bool = False


@dataclass(frozen=True)
class Task:
    """Clean data for a shortcut. Never write to it: it may be the caller's."""

    # Finite float64; CSR only for a family that accepts sparse data.
    X: Any
    # Positions in the sorted classes, or finite float64 if n_classes is 0.
    y: np.ndarray
    n_classes: int
    # Positive, for the last step only; None unless the family accepts weights.
    weights: FloatArray | None
    # Scaler() if there is none.
    scaler: Scaler
    folds: Splits
    # Of "predict", "predict_proba" and "decision_function".
    methods: frozenset[str]
    # The rounding error of a refit. If it is float32's, only labels are asked for.
    epsilon: float
    allow_near_optimum: bool


@dataclass(frozen=True)
class Answer:
    """One model's responses, in the order of ``folds.test_rows``.

    Labels are positions in the classes. Splits marked ``undecided`` are refitted, so
    their responses may be anything. So are, unasked, those that train without a class.
    """

    responses: dict[str, np.ndarray]
    undecided: BoolArray
    # Above TOLERANCE only if the task allows a near optimum.
    tolerance: float = TOLERANCE


@dataclass(frozen=True)
class _Covered:
    name: str
    # For each exact type, a rule for every parameter that is understood.
    parameters: Mapping[type, Mapping[str, Rule]]

    def check(self, estimator: Any, settings: Mapping[str, Any]) -> None:
        """Raise ``NotCovered`` for an unknown, invalid or unhandled setting."""
        rules = self.parameters[type(estimator)]
        for name, value in settings.items():
            if name not in rules or not rules[name](value):
                raise NotCovered(f"no shortcut for {name}={brief(value)}")


@dataclass(frozen=True)
class Family(_Covered):
    """Models whose fits on all folds follow from about one fit.

    ``solve`` gets unfitted models of one type that differ only in the parameters named
    in ``varying``. It gives an answer for each, or raises ``NotCovered``.
    """

    solve: Callable[[Sequence[Any], Task], Sequence[Answer]]
    varying: tuple[str, ...] = ()
    accepts_sparse: bool = False
    accepts_weights: bool = False


@dataclass(frozen=True)
class Ladder(_Covered):
    """Ensembles whose smaller sizes can be read off the largest.

    ``read(fitted, method, X, sizes)`` yields the response at each ascending size.
    """

    read: Callable[[Any, str, Any, Sequence[int]], Iterator[np.ndarray]]


def size_parameter(ensemble: Any) -> str:
    """Name the parameter that counts an ensemble's members."""
    return "n_estimators" if hasattr(ensemble, "n_estimators") else "max_iter"


def anything(value: Any) -> bool:
    """For a parameter that all models of a call share and that a real fit checks."""
    return True


def is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def one_of(*choices: str | bool | None) -> Rule:
    return lambda value: any(
        type(value) is type(choice) and value == choice for choice in choices
    )


def is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not is_flag(value) and int(value) >= 1


def is_non_negative(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def is_positive(value: Any) -> bool:
    return is_non_negative(value) and value > 0
