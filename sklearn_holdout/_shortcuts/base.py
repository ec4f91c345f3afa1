"""The kinds of shortcut: what each is given, and what it must give back."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from .._data import BoolArray, FloatArray, brief
from .._splitters.splits import Splits
from ._scaling import Fills, Scaling
from .checks import Check

# Real values must agree with refitting to this share of their scale.
TOLERANCE = 1e-8
# A kernel of this many rows takes 128 MB.
MOST_KERNEL_ROWS = 4_000


class NotCovered(Exception):
    """A shortcut does not apply here. The message says why; the model is refitted."""


@dataclass(frozen=True)
class SplitData:
    """Checked arrays and their splits. Never write to them: they may be the caller's.

    Where folds differ in more than ``scaling`` and ``fills`` can say, ``X`` holds one
    fold's transformed rows, and ``splits`` has that one split. Columns may come in
    another order than in a refit.

    Attributes
    ----------
    X : ndarray or CSR array of shape (n_rows, n_columns)
        Finite float64. It is sparse only for a shortcut that accepts that.
    y : ndarray of shape (n_rows,)
        Positions in the sorted classes, or finite float64 if ``n_classes`` is 0.
    weights : ndarray of shape (n_rows,) or None
        Positive weights for the last step, if the shortcut accepts them.
    scaling : Scaling
        What each split does to the columns before the model sees them.
    fills : Fills or None
        For leave-one-out behind imputers, if the shortcut accepts that.
    splits : Splits
        Test rows may be train rows too, and may be tested several times.
    methods : frozenset of str
        Which of "predict", "predict_proba" and "decision_function" must be a refit's.
    optional_methods : frozenset of str
        At most "predict_proba", which is given if it can be. Ties and rounding in it
        never leave a split undecided.
    epsilon : float
        The rounding error of a refit. If it is float32's, only labels must be given.
    allow_near_optimum : bool
        Whether a solver's optimum may stand in for the point where it would stop.
    n_calls : int
        How many calls like this one, each for a fold, share the cost of one check.
    is_first_call : bool
        False once an earlier one of them has been checked.
    """

    X: Any
    y: np.ndarray
    n_classes: int
    weights: FloatArray | None
    scaling: Scaling
    fills: Fills | None
    splits: Splits
    methods: frozenset[str]
    optional_methods: frozenset[str]
    epsilon: float
    allow_near_optimum: bool
    n_calls: int = 1
    is_first_call: bool = True

    @property
    def all_methods(self) -> frozenset[str]:
        return self.methods | self.optional_methods


@dataclass(frozen=True)
class ShortcutResult:
    """One model's responses on every split.

    Attributes
    ----------
    responses : dict of ndarray of shape (n_predictions,) or (n_predictions, n_classes)
        By method, in the order of ``splits.test_rows``. Labels are positions in the
        classes.
    undecided : ndarray of shape (n_splits,)
        The splits to refit, whose responses may be anything. The engine adds those
        that train without a class or have a response that is not finite.
    tolerance : float
        Above ``TOLERANCE`` only if a near optimum is allowed.
    """

    responses: dict[str, np.ndarray]
    undecided: BoolArray
    tolerance: float = TOLERANCE


@dataclass(frozen=True)
class _Declaration:
    """What a shortcut covers.

    Attributes
    ----------
    name : str
        What ``engine`` says after "shortcut: ".
    parameters : mapping
        For the name of each class, a check for every parameter that is understood.
    varying : tuple of str
        The parameters in which estimators that share their work may differ.
    """

    name: str
    parameters: Mapping[str, Mapping[str, Check]]
    _: KW_ONLY
    varying: tuple[str, ...] = ()

    def check(self, estimator: Any) -> None:
        """Raise ``NotCovered`` for an unknown, invalid or unhandled setting."""
        checks = self.parameters[type(estimator).__name__]
        for name, value in estimator.get_params(deep=False).items():
            if name not in checks or not checks[name](value):
                raise NotCovered(f"no shortcut for {name}={brief(value)}")

    def without_varying(self, estimator: Any) -> Any:
        """Return a copy that is the same for all estimators that can share work."""
        common = copy(estimator)
        for name in self.varying:
            setattr(common, name, None)
        return common


@dataclass(frozen=True)
class Shortcut(_Declaration):
    """Last steps whose responses follow from less work than a fit each.

    ``solve`` gets unfitted models of one class, and gives a result for each or raises
    ``NotCovered``. It works on all splits at once where it can, and otherwise on one
    fold at a time, in that fold's worker. With ``by_fold`` it only does the latter, so
    it gets exactly the numbers that a real fit would, with nothing left to scale.

    ``ignores_sparsity`` says that the model fits sparse rows as it would dense ones.
    Without ``accepts_scaling``, steps that learn anything are really fitted, by fold.
    ``holds_kernel`` says that memory grows with the square of the rows, which are
    then limited to ``MOST_KERNEL_ROWS``. ``permutations`` names the module in
    ``permuted`` that solves many orders of the target at once.
    """

    solve: Callable[[Sequence[Any], SplitData], Sequence[ShortcutResult]]
    accepts_sparse: bool = False
    accepts_weights: bool = False
    accepts_fills: bool = False
    accepts_scaling: bool = True
    ignores_sparsity: bool = False
    by_fold: bool = False
    holds_kernel: bool = False
    permutations: Literal["linear", "neighbours"] | None = None


@dataclass(frozen=True, kw_only=True)
class _Nested(_Declaration):
    """Estimators whose size is the one parameter of ``varying`` that they have.

    With ``draws_seed``, ``random_state=None`` means NumPy's global generator, so a seed
    is drawn from it for the largest fit and its check to share.
    """

    draws_seed: bool = False

    def size(self, estimator: Any) -> Any:
        return next(
            getattr(estimator, n) for n in self.varying if hasattr(estimator, n)
        )


@dataclass(frozen=True)
class NestedModels(_Nested):
    """Last steps whose smaller sizes can be read off the largest.

    ``read(fitted, method, X, sizes)`` yields the response at each of the distinct,
    ascending sizes. If it raises, each size is fitted. ``fit_keywords`` are those that
    cannot make the first part of a fit depend on the size, as a callback could.
    """

    read: Callable[[Any, str, Any, Sequence[int]], Iterator[np.ndarray]]
    fit_keywords: tuple[str, ...] = ("sample_weight",)


@dataclass(frozen=True)
class NestedSteps(_Nested):
    """Transformers whose smaller sizes are a part of the largest.

    ``cut(fitted, size, X, output)`` gets the largest, with the input and the output of
    its ``fit_transform``. It returns the fitted transformer of that size and its own
    output, which may be a view. Both must be a refit's to the last digit, since any
    model may follow. ``is_nested(smallest, X)`` tells beforehand whether that can be.
    """

    cut: Callable[[Any, Any, Any, Any], tuple[Any, Any]]
    is_nested: Callable[[Any, Any], bool] = lambda smallest, X: True


def is_exactly(estimator: Any, package: str, name: str) -> bool:
    """Tell whether this is a package's own class, without importing the package."""
    kind = type(estimator)
    return (
        kind.__name__ == name
        and kind.__module__.startswith(package)
        and getattr(sys.modules.get(package), name, None) is kind
    )
