"""Users' data become a shortcut's arrays, or the reason why they cannot."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import is_classifier

from .._data import FloatArray, IntArray, check_weights
from .._shortcuts import Fills, Scaling
from .._shortcuts.base import MOST_KERNEL_ROWS, NotCovered, SplitData
from .._splitters.splits import Splits
from .cross_validation import CrossValidation
from .plan import Chain
from .responses import all_methods, choose_methods


class ModelInput(NamedTuple):
    """A last step's columns, with the meanings of the fields of ``SplitData``.

    With ``stands_for_sparse``, ``X`` is dense although a refit would get it sparse.
    """

    X: Any
    epsilon: float
    scaling: Scaling = Scaling()
    fills: Fills | None = None
    stands_for_sparse: bool = False


def as_model_input(X: Any, *, allow_gaps: bool = False) -> ModelInput:
    """Convert what scikit-learn would take as a table of finite numbers."""
    if get_config()["array_api_dispatch"]:
        raise NotCovered("no shortcut under array API dispatch")
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    elif nw.dependencies.is_into_dataframe(X):
        X = _frame_to_array(X)
    elif isinstance(X, list | tuple) or type(X) in (np.ndarray, np.memmap):
        try:
            X = np.asarray(X)
        except ValueError as error:
            raise NotCovered("the rows differ in length") from error
    else:
        raise NotCovered(f"no shortcut for X of type {type(X).__name__}")
    if X.ndim != 2 or 0 in X.shape or X.dtype.char not in "?bBhHiIlLqQfd":
        raise NotCovered("X is not a table of numbers")
    epsilon = float(np.finfo(np.float32 if X.dtype.char == "f" else float).eps)
    X = X.astype(np.float64, copy=False)
    # A sparse sum would sort the caller's entries in place.
    values = X.data if sparse.issparse(X) else X
    if not np.isfinite(np.nansum(values) if allow_gaps else values.sum()):
        raise NotCovered("X has missing or infinite values")
    return ModelInput(X, epsilon)


def make_split_data(
    cv: CrossValidation,
    chain: Chain,
    features: ModelInput,
    splits: Splits,
    rows: IntArray | slice,
) -> SplitData:
    """Gather the input of a chain's shortcut. ``features`` stand for these ``rows``."""
    X, epsilon, scaling, fills, stands_for_sparse = features
    last, shortcut = chain.steps[-1], chain.shortcut()
    classifier = is_classifier(last.estimator)
    methods = frozenset(choose_methods(chain.candidate, last.estimator))
    if (sparse.issparse(X) and not shortcut.accepts_sparse) or (
        stands_for_sparse and not shortcut.ignores_sparsity
    ):
        raise NotCovered("no shortcut for sparse X")
    if fills and not shortcut.accepts_fills:
        raise NotCovered("no shortcut for imputed values that move")
    if epsilon > np.finfo(float).eps and not (classifier and methods == {"predict"}):
        raise NotCovered("float32 X makes a refit's real values inexact")
    if min(splits.test_sizes.min(), splits.train_sizes.min()) == 0:
        raise NotCovered("a split has an empty side")
    if (
        shortcut.holds_kernel
        and np.max([splits.test_sizes, splits.train_sizes]) > MOST_KERNEL_ROWS
    ):
        raise NotCovered(f"no kernel of more than {MOST_KERNEL_ROWS:,} rows is held")
    y, n_classes = _labels(cv) if classifier else (_target(cv), 0)
    weights = _weights(last.fit_params.get("sample_weight"), len(y))
    return SplitData(
        # Frames come column by column, and each taking of rows would copy them whole.
        X if sparse.issparse(X) else np.ascontiguousarray(X),
        y[rows],
        n_classes,
        None if weights is None else weights[rows],
        scaling,
        fills,
        splits,
        methods,
        frozenset(all_methods(chain.candidate, last.estimator)) - methods,
        epsilon,
        cv.allow_near_optimum,
    )


def _labels(cv: CrossValidation) -> tuple[np.ndarray, int]:
    if not cv.has_labels or len(cv.labels.values) < 2:
        raise NotCovered("y is not one column of two or more classes")
    codes, classes = cv.labels
    return codes.astype(np.intp, copy=False), len(classes)


def _target(cv: CrossValidation) -> FloatArray:
    if cv.target is None:
        raise NotCovered("y is not one column of finite numbers")
    if np.asarray(cv.y).dtype.char in "ef":
        raise NotCovered("float32 y makes a refit's real values inexact")
    return cv.target


def _weights(sample_weight: Any, n_rows: int) -> FloatArray | None:
    try:
        weights = check_weights(sample_weight, n_rows)
    except (TypeError, ValueError) as error:
        raise NotCovered("sample_weight is not a weight for each row") from error
    if weights is not None and not weights.all():
        raise NotCovered("no shortcut for weights of zero")
    return weights


def _frame_to_array(X: Any) -> np.ndarray:
    try:
        frame = nw.from_native(X)
    except ValueError as error:
        raise NotCovered("the columns' names repeat") from error
    # Sparse columns, whose type is unknown here, send a model to another solver.
    if not isinstance(frame, nw.DataFrame) or not all(
        dtype.is_numeric() or dtype == nw.Boolean for dtype in frame.schema.values()
    ):
        raise NotCovered("X is not a table of dense numbers")
    X = frame.to_numpy()
    # Booleans beside numbers, and nullable columns, come out as objects.
    if X.dtype == object and all(
        dtype in (nw.Boolean, nw.Float64) or dtype.is_integer()
        for dtype in frame.schema.values()
    ):
        return frame.select(nw.all().cast(nw.Float64)).to_numpy()
    return X
