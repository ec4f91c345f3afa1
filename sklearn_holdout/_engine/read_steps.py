"""Reading scikit-learn's column steps, and the data, as blocks of columns.

A branch of steps is understood if it is, in this order: steps that learn nothing, an
imputer, a one-hot encoder, and scalers. Each part is optional. A ``ColumnTransformer``
has such a branch for each set of columns.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn import clone

from .._data import IntArray
from .._shortcuts import EPSILON, Scaler
from .._shortcuts.base import NotCovered, is_exactly
from .._shortcuts.checks import Check, is_flag, one_of, unchecked
from .blocks import Block, Categories, GapFlags, Numbers
from .column_steps import ColumnSteps
from .cross_validation import Candidate
from .held_out import Failure
from .responses import attempt
from .split_data import ModelInput, as_model_input
from .steps import Step, has_callbacks, split_steps

_UNREAD = "too few candidates share the rows that these steps transform"
_SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler")
_STATELESS = ("Binarizer", "Normalizer", "PolynomialFeatures")
_NO_CLIP = {"clip": one_of(False), "copy": is_flag}


# By package and class, a check for every parameter that is understood.
_PARAMETERS: Mapping[tuple[str, str], Mapping[str, Check]] = {
    ("compose", "ColumnTransformer"): {
        **unchecked(
            "force_int_remainder_cols n_jobs remainder verbose_feature_names_out"
        ),
        "sparse_threshold": lambda value: isinstance(value, Real),
        "transformer_weights": one_of(None),
        "transformers": lambda value: (
            isinstance(value, list)
            and all(isinstance(each, tuple) and len(each) == 3 for each in value)
        ),
        "verbose": one_of(False),
    },
    ("impute", "SimpleImputer"): {
        **dict.fromkeys(("add_indicator", "copy", "keep_empty_features"), is_flag),
        "fill_value": lambda value: value is None or isinstance(value, str | Real),
        "missing_values": lambda value: isinstance(value, float) and np.isnan(value),
        "strategy": one_of("mean", "median", "most_frequent", "constant"),
    },
    ("preprocessing", "OneHotEncoder"): {
        **unchecked("feature_name_combiner"),
        "categories": one_of("auto"),
        "drop": one_of(None, "first", "if_binary"),
        "dtype": lambda value: value is np.float64 or value is float,
        "handle_unknown": one_of("error", "ignore", "infrequent_if_exist", "warn"),
        "max_categories": one_of(None),
        "min_frequency": one_of(None),
        "sparse_output": is_flag,
    },
    ("preprocessing", "StandardScaler"): dict.fromkeys(
        ("copy", "with_mean", "with_std"), is_flag
    ),
    ("preprocessing", "MinMaxScaler"): {
        **_NO_CLIP,
        "feature_range": lambda ends: (
            isinstance(ends, tuple)
            and len(ends) == 2
            and all(isinstance(end, Real) for end in ends)
            and -np.inf < ends[0] < ends[1] < np.inf
        ),
    },
    ("preprocessing", "MaxAbsScaler"): _NO_CLIP,
    ("preprocessing", "Binarizer"): unchecked("copy threshold"),
    ("preprocessing", "Normalizer"): unchecked("copy norm"),
    ("preprocessing", "PolynomialFeatures"): unchecked(
        "degree include_bias interaction_only order"
    ),
}


def read_steps(steps: list[Step], X: Any) -> ColumnSteps | ModelInput:
    """Describe a pipeline's steps before its last, or raise ``NotCovered``.

    If none of them learns anything, return the model's input, which may be sparse.
    """
    if any(step.fit_params for step in steps):
        raise NotCovered(_UNREAD)
    branch = [each for step in steps for each in _flatten(step.estimator)]
    branch, X = _apply_stateless(branch, X)
    if not branch:
        return as_model_input(X)
    if _kind(branch[0]) != "ColumnTransformer":
        return ColumnSteps(_read_branch(branch, X), len(X))
    transformer, *after = branch
    blocks = _read_columns(transformer, after, X)
    return ColumnSteps(blocks, len(X), transformer.sparse_threshold, bool(after))


def _kind(step: Any) -> str:
    return type(step).__name__


def _flatten(step: Any) -> list[Any]:
    """List the working steps in a transformer, if all of them are understood."""
    if isinstance(step, str) and step == "passthrough":
        return []
    if not hasattr(step, "get_params"):
        raise NotCovered(_UNREAD)
    inner = [each.estimator for each in split_steps(Candidate(step))]
    if inner[0] is not step:
        return [each for part in inner for each in _flatten(part)]
    for (package, name), checks in _PARAMETERS.items():
        if is_exactly(step, f"sklearn.{package}", name) and not has_callbacks(step):
            settings = step.get_params(deep=False).items()
            if all(key in checks and checks[key](value) for key, value in settings):
                return [step]
    raise NotCovered(_UNREAD)


def _apply_stateless(branch: list[Any], X: Any) -> tuple[list[Any], Any]:
    """Apply the leading steps that treat each row by itself, once for all folds."""
    while branch and _kind(branch[0]) in _STATELESS:
        step = clone(branch[0])
        step.copy = True
        if isinstance(X := attempt(False, step.fit_transform, X), Failure):
            raise NotCovered(_UNREAD)
        branch = branch[1:]
    return branch, X


def _read_columns(transformer: Any, after: list[Any], X: Any) -> list[Block]:
    """Read each set of columns. Steps that work column by column join every branch."""
    is_table = hasattr(X, "iloc") or _kind(X) in ("ndarray", "DataFrame")
    if not is_table or len(X.shape) != 2:
        raise NotCovered(_UNREAD)
    if any(_kind(step) not in ("SimpleImputer", *_SCALERS) for step in after):
        raise NotCovered(_UNREAD)
    sets = [
        (step, column_positions(key, X)) for _, step, key in transformer.transformers
    ]
    used = [position for _, positions in sets for position in positions]
    sets.append((transformer.remainder, np.setdiff1d(np.arange(X.shape[1]), used)))
    blocks = []
    for step, positions in sets:
        if len(positions) and not (isinstance(step, str) and step == "drop"):
            branch, table = _apply_stateless(_flatten(step), _select(X, positions))
            blocks += _read_branch(branch, table, after)
    return blocks


def column_positions(key: Any, X: Any) -> IntArray:
    """Return the columns that one entry of a ``ColumnTransformer`` names."""
    if is_exactly(key, "sklearn.compose", "make_column_selector"):
        key = attempt(False, key, X)
    every, names = np.arange(X.shape[1]), list(getattr(X, "columns", ()))
    try:
        if isinstance(key, slice):
            return every[key]
        if np.ndim(key) == 1 and all(isinstance(name, str) for name in key):
            positions = np.array([names.index(name) for name in key], dtype=np.intp)
        else:
            positions = every[np.asarray(key)]
    except (IndexError, TypeError, ValueError) as error:
        raise NotCovered(_UNREAD) from error
    if positions.ndim != 1 or len(set(positions)) < len(positions):
        raise NotCovered(_UNREAD)
    return positions


def _select(X: Any, positions: Any) -> Any:
    return X.iloc[:, positions] if hasattr(X, "iloc") else X[:, positions]


def _read_branch(branch: list[Any], X: Any, after: Any = ()) -> list[Block]:
    """Read a branch, and the steps ``after`` the branches are joined."""
    steps = [*branch, *after]
    imputer = steps.pop(0) if steps and _kind(steps[0]) == "SimpleImputer" else None
    keeps_type = imputer and imputer.strategy in ("most_frequent", "constant")
    if keeps_type and _has_gaps_in_whole_numbers(X):
        raise NotCovered("a column's gaps decide the type that its imputer gets")
    blocks: list[Block]
    if steps and _kind(steps[0]) == "OneHotEncoder":
        encoder = steps.pop(0)
        if encoder.sparse_output and len(steps) > len(after):
            raise NotCovered(_UNREAD)
        blocks = [_categories(column, imputer, encoder) for column in _columns(X)]
    else:
        blocks = _numbers(X, imputer)
    for step in steps:
        # An imputer that comes this late meets no gap.
        if _kind(step) != "SimpleImputer":
            blocks = [replace(b, scaler=_then(b.scaler, step)) for b in blocks]
    return blocks


def _has_gaps_in_whole_numbers(X: Any) -> bool:
    """Tell a frame with integers or booleans whose gaps may not reach a step as NaN.

    Those of pandas' categories are cast to integers. A column of polars changes its
    type in the rows that have no gap, which a fitted imputer may refuse.
    """
    if nw.dependencies.is_pandas_dataframe(X):
        categorical = (c for _, c in X.items() if c.dtype == "category")
        return any(
            c.cat.categories.dtype.kind in "biu" and c.hasnans for c in categorical
        )
    frame = nw.from_native(X, pass_through=True)
    return isinstance(frame, nw.DataFrame) and any(
        column.null_count()
        and (column.dtype.is_integer() or column.dtype == nw.Boolean)
        for column in frame.iter_columns()
    )


def _numbers(X: Any, imputer: Any) -> list[Block]:
    values, epsilon, *_ = as_model_input(X, allow_gaps=imputer is not None)
    if not isinstance(values, np.ndarray):
        raise NotCovered(_UNREAD)
    if imputer is None or not (gaps := np.isnan(values)).any():
        return [Numbers(values, epsilon)]
    fill = imputer.strategy
    if fill == "constant":
        fill = imputer.fill_value or 0
        if isinstance(fill, str) or not np.isfinite(fill := float(fill)):
            raise NotCovered(_UNREAD)
    if epsilon > EPSILON:
        raise NotCovered("float32 X makes a refit's imputed values inexact")
    scaler = Scaler(rounds_at_origin=fill == "mean", has_rounded_fill=fill == "mean")
    flags = [GapFlags(gaps)] if imputer.add_indicator else []
    return [Numbers(values, epsilon, fill, scaler), *flags]


def _columns(X: Any) -> list[np.ndarray]:
    if _kind(X) not in ("ndarray", "DataFrame") or len(X.shape) != 2:
        raise NotCovered(_UNREAD)
    columns = [np.asarray(_select(X, j)) for j in range(X.shape[1])]
    # On the way to an encoder, numbers beside text change their type.
    if len({column.dtype.kind in "biuf" for column in columns}) > 1:
        return [column.astype(object) for column in columns]
    return columns


def _categories(column: np.ndarray, imputer: Any, encoder: Any) -> Categories:
    """Number a column's categories as an encoder orders them: None, then NaN, last."""
    try:
        gaps = np.asarray(column != column, dtype=bool)
        values = column[~gaps].tolist()
        distinct = set(values)
        order = sorted(distinct - {None})
    except (TypeError, ValueError) as error:
        raise NotCovered(_UNREAD) from error
    is_text = all(type(value) is str for value in order)
    if not (is_text or all(_is_exact_number(value) for value in order)):
        raise NotCovered(_UNREAD)
    strategy = imputer.strategy if imputer and gaps.any() else None
    fill = None
    if strategy == "constant":
        default = "missing_value" if column.dtype == object else 0
        fill = default if imputer.fill_value is None else imputer.fill_value
        if not (isinstance(fill, str) if is_text else _is_exact_number(fill)):
            raise NotCovered(_UNREAD)
        order = sorted({*order, fill})
    elif strategy and (strategy != "most_frequent" or None in distinct):
        raise NotCovered(_UNREAD)
    if strategy and imputer.add_indicator:
        raise NotCovered(_UNREAD)
    code_of = {value: code for code, value in enumerate([*order, None])}
    gap_code = {None: len(code_of), "most_frequent": -1, "constant": code_of[fill]}
    codes = np.full(len(column), gap_code[strategy])
    codes[~gaps] = list(map(code_of.__getitem__, values))
    is_lenient = encoder.handle_unknown in ("ignore", "infrequent_if_exist")
    return Categories(
        codes,
        ~gaps if strategy else None,
        encoder.drop,
        bool(encoder.sparse_output),
        is_lenient and encoder.drop is None,
    )


def _is_exact_number(value: Any) -> bool:
    """Tell whether a category keeps its identity among float64 values."""
    return isinstance(value, int | float) and abs(value) < 2**53


def _then(before: Scaler, step: Any) -> Scaler:
    """Return the effect of one more scaler."""
    if _kind(step) == "StandardScaler":
        scaler = Scaler(by_mean=bool(step.with_mean), by_std=bool(step.with_std))
    elif _kind(step) == "MinMaxScaler":
        start, end = map(float, step.feature_range)
        scaler = Scaler(by_range=True, start=start, width=end - start)
    elif _kind(step) == "MaxAbsScaler":
        scaler = Scaler(by_max_abs=True)
    else:
        raise NotCovered(_UNREAD)
    # Only a scaler that sets both origin and scale undoes the one before.
    is_second = any(before[:4])
    if is_second and not (scaler.by_range or (scaler.by_mean and scaler.by_std)):
        raise NotCovered(_UNREAD)
    return scaler._replace(
        rounds_at_origin=before.rounds_at_origin or scaler.by_range or is_second,
        has_rounded_fill=before.has_rounded_fill,
    )
