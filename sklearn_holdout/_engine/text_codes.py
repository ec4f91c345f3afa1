"""Text is numbered before an encoder gets it, which changes nothing but the time.

Imputers and encoders only compare and sort a column's values, and are far quicker on
numbers than on Python's strings. Codes in the order of the text give the same output.
"""

from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline

from .._data import FloatArray, IntArray
from .._data.rows import library_of
from .._shortcuts.base import NotCovered, is_exactly
from .cross_validation import Candidate
from .read_steps import column_positions
from .steps import has_callbacks, split_steps

# On fewer rows, one more step costs about what it saves.
_LEAST_ROWS = 5_000


def with_text_codes(transformer: Any, X: Any) -> Any:
    """Return a like ``ColumnTransformer`` that numbers the text, or None.

    It raises on any rows for which its output might differ.
    """
    if (
        library_of(X) != "pandas"
        or len(X) < _LEAST_ROWS
        or not is_exactly(transformer, "sklearn.compose", "ColumnTransformer")
        or transformer.verbose
        or has_callbacks(transformer)
        or _gives_frames(transformer)
    ):
        return None
    quick = clone(transformer)
    entries, is_quicker = list(quick.transformers), False
    for index, (name, branch, key) in enumerate(entries):
        if (coded := _coded(branch)) is not None and _holds_text(X, key):
            entries[index], is_quicker = (name, coded, key), True
    return quick.set_params(transformers=entries) if is_quicker else None


def _gives_frames(transformer: Any) -> bool:
    """Tell whether the output has names, which would be made of the codes."""
    is_set = any("output_config" in name for name in vars(transformer))
    return is_set or get_config()["transform_output"] != "default"


def _holds_text(X: Any, key: Any) -> bool:
    try:
        return bool([_factorize(X.iloc[:, j]) for j in column_positions(key, X)])
    except (NotCovered, TypeError):
        return False


def _coded(branch: Any) -> Any:
    """Put the codes before an encoder and its imputer; None for any other branch."""
    if isinstance(branch, str):
        return None
    *imputers, encoder = (step.estimator for step in split_steps(Candidate(branch)))
    if len(imputers) > 1 or not _only_compares(encoder):
        return None
    if not imputers:
        return make_pipeline(TextCodes(), encoder)
    (imputer,) = imputers
    if not is_exactly(imputer, "sklearn.impute", "SimpleImputer") or (
        imputer.add_indicator or imputer.missing_values is not np.nan
    ):
        return None
    if imputer.strategy == "most_frequent":
        return make_pipeline(TextCodes(), imputer, encoder)
    fill = "missing_value" if imputer.fill_value is None else imputer.fill_value
    is_text = imputer.strategy == "constant" and isinstance(fill, str)
    return make_pipeline(TextCodes(fill), encoder) if is_text else None


def _only_compares(encoder: Any) -> bool:
    names = "OneHotEncoder", "OrdinalEncoder"
    if not any(is_exactly(encoder, "sklearn.preprocessing", name) for name in names):
        return False
    # A list would name categories.
    named = encoder.categories, getattr(encoder, "drop", None)
    return all(isinstance(each, str | None) for each in named)


class TextCodes(BaseEstimator):
    """Replaces a frame's text by its rank, and its gaps by NaN or that of ``fill``."""

    def __init__(self, fill: str | None = None) -> None:
        self.fill = fill

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> FloatArray:
        columns = [_factorize(column) for _, column in X.items()]
        fills = [] if self.fill is None else [self.fill]
        ordered = (sorted({*texts, *fills}) for _, texts in columns)
        self.ranks_ = [{text: k for k, text in enumerate(each)} for each in ordered]
        return self._rank(columns)

    def transform(self, X: Any) -> FloatArray:
        return self._rank([_factorize(column) for _, column in X.items()])

    def _rank(self, columns: list[tuple[IntArray, list[str]]]) -> FloatArray:
        coded = []
        for (codes, texts), ranks in zip(columns, self.ranks_, strict=True):
            gap = np.nan if self.fill is None else ranks[self.fill]
            table = [*(ranks.get(text, len(ranks)) for text in texts), gap]
            coded.append(np.array(table, dtype=np.float64)[codes])
        return np.array(coded).T


def _factorize(column: Any) -> tuple[IntArray, list[str]]:
    """Return codes, which are -1 for NaN, and the texts that they stand for."""
    codes, distinct = column.factorize()
    texts, gaps = list(distinct), column[codes < 0]
    # scikit-learn takes None for a category, and refuses pandas' NA.
    if {*map(type, texts)} != {str} or not {*map(type, gaps)} <= {float}:
        raise TypeError("The column holds more than text and NaN.")
    return codes, texts
