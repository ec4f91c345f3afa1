"""Data and comparisons that the tests of splitters share."""

import numpy as np
import pytest

ignore_missing_classes = pytest.mark.filterwarnings(
    "ignore::sklearn_holdout._splitters.MissingClassWarning"
)


def counts(*sizes):
    """Return labels with these class sizes."""
    return np.repeat(np.arange(len(sizes)), sizes)


def from_matrix(matrix):
    """Return labels and groups, given a table of groups x class counts."""
    matrix = np.asarray(matrix)
    groups, y = np.divmod(counts(*matrix.ravel()), matrix.shape[1])
    return y, groups


def listed(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


def held_out(cv, y, groups=None):
    """List the test rows of each split."""
    return [test for _, test in cv.split(y, y, groups)]


def class_table(y, parts):
    """Count the rows of each class in each part."""
    return np.array([np.bincount(y[rows], minlength=y.max() + 1) for rows in parts])
