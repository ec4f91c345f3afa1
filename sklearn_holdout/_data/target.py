"""What is to be predicted, checked and encoded once for all models."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse

from . import (
    FloatArray,
    as_column,
    brief,
    brief_list,
    check_length,
    cost_matrix,
    encode_labels,
)
from .factorize import Labels
from .limits import check_classes
from .rows import refuse_masked

Kind = Literal["binary", "multiclass", "multilabel", "regression"]


@dataclass(frozen=True)
class Target:
    """``y`` is for fitting. In ``truth``, labels are positions in ``classes``."""

    kind: Kind
    y: np.ndarray
    truth: np.ndarray
    classes: np.ndarray | None = None
    positive: int = 1
    costs: FloatArray | None = None

    @classmethod
    def of_labels(cls, y: Any, labels: Labels) -> "Target":
        """The positive class is the label 1 if there is one, and else the last."""
        names = labels.values.tolist()
        positive = names.index(1) if 1 in names else len(names) - 1
        return cls("binary" if len(names) == 2 else "multiclass", y, *labels, positive)

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 unless each row has exactly one."""
        return 0 if self.classes is None else len(self.classes)

    @property
    def pos_label(self) -> Any:
        if self.classes is None or self.kind != "binary":
            return None
        return self.classes.tolist()[self.positive]

    @property
    def loss_name(self) -> str:
        """Name the metric that a Bayes error is the least value of."""
        return "error_rate" if self.costs is None else "cost"

    def against_rest(self, index: int) -> "Target":
        """Return the two-class target of one class, or of one label of several."""
        truth = self.truth[:, index] if self.classes is None else self.truth == index
        truth = truth.astype(np.intp)
        return Target("binary", truth, truth, np.arange(2))


def read_target(
    y: Any,
    n_rows: int,
    *,
    classifier: bool,
    known_classes: Iterable[Any],
    pos_label: Any,
    costs: Any,
    name: str = "y",
) -> Target:
    """Check ``y``. ``known_classes`` are the labels of fitted models or a problem."""
    if y is None:
        raise ValueError(f"{name} must hold the target of each row; got None.")
    check_length(y, name, n_rows)
    refuse_masked(y, name)
    y = y.toarray() if sparse.issparse(y) else y
    if not classifier:
        target = read_numbers(y, name)
    elif has_columns(y):
        target = read_indicators(y, name)
    else:
        target = _read_labels(y, name, known_classes)
    if pos_label is not None:
        target = replace(target, positive=_find_positive(target, pos_label))
    if costs is None:
        return target
    if target.classes is None:
        raise ValueError(
            f"costs need one class for each row; got a {target.kind} target. "
            "Leave costs out."
        )
    check_classes(target.n_classes, "With costs, y", "Leave costs out")
    return replace(target, costs=cost_matrix(costs, target.classes))


def has_columns(y: Any) -> bool:
    """Tell whether each row has several targets."""
    shape = np.shape(y[:1] if isinstance(y, list | tuple) else y)
    return len(shape) == 2 and shape[1] > 1


def read_numbers(y: Any, name: str) -> Target:
    given = np.array(y if has_columns(y) else as_column(y, name))
    try:
        truth = given.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold numbers, none missing, for a regressor; got "
            f"{brief(given)}. For labels, use a classifier."
        ) from error
    # A missing duration or date becomes a finite number.
    is_missing = ~np.isfinite(truth) | (given != given)
    is_bad = is_missing.reshape(len(truth), -1).any(axis=1)
    if is_bad.any():
        raise ValueError(
            f"{name} must have no missing or infinite values; found "
            f"{is_bad.sum():,}, the first in row {is_bad.argmax()}. Drop those rows or "
            "fill them in."
        )
    return Target("regression", given if given.dtype.kind in "iuf" else truth, truth)


def read_indicators(y: Any, name: str) -> Target:
    given = np.asarray(y)
    cells = encode_labels(given.ravel(), name)
    if not set(cells.values.tolist()) <= {0, 1}:
        raise ValueError(
            f"{name} must be one column of labels, or a matrix of 0 and 1 with a "
            f"column for each label; got {given.shape[1]} columns that hold "
            f"{brief_list(cells.values)}. Evaluate each column on its own."
        )
    truth = given.astype(np.intp)
    return Target("multilabel", truth, truth)


def _read_labels(y: Any, name: str, known_classes: Iterable[Any]) -> Target:
    codes, classes = encode_labels(y, name)
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(
            f"{name} must hold class labels for a classifier; got "
            f"{brief_list(classes, 3)}. For a continuous target, use a regressor."
        )
    seen = set(classes.tolist())
    known = (set(np.ravel(labels).tolist()) for labels in known_classes)
    unseen = set().union(*(labels - seen for labels in known if _agree(labels, seen)))
    if unseen:
        positions, classes = encode_labels([*classes.tolist(), *unseen], name)
        codes = positions[codes]
    if len(classes) < 2:
        raise ValueError(
            f"{name} must hold at least 2 classes; got only {brief_list(classes)}. "
            "Pass rows of every class."
        )
    return Target.of_labels(classes[codes], Labels(codes, classes))


def _agree(known: set[Any], seen: set[Any]) -> bool:
    """Tell whether a model's labels and a test set's can be of one coding.

    Either may lack a class. But two against two others, such as 0 and 1 against -1
    and 1, are no three classes: that is the model's failure.
    """
    return bool(known & seen) and not (len(known) == len(seen) == 2 and known != seen)


def _find_positive(target: Target, pos_label: Any) -> int:
    if target.classes is None or target.kind != "binary":
        raise ValueError(
            f"pos_label needs two classes; got a {target.kind} target. Leave it out: "
            "per_class() has each class's figures."
        )
    labels = target.classes.tolist()
    if np.ndim(pos_label) or pos_label not in labels:
        raise ValueError(
            f"pos_label must be one of {brief_list(labels)}; got {brief(pos_label)}."
        )
    return labels.index(pos_label)
