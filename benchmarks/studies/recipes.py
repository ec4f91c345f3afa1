"""Recipes that other libraries teach, run with only the import changed.

A recipe is a function of the module to import from. One with a docstring meets the
difference that it names there, which the page on moving from scikit-learn lists.
"""

import inspect
import warnings
from collections import Counter, defaultdict
from numbers import Integral

import numpy as np
from scipy import sparse
from sklearn import model_selection
from tabulate import tabulate

import sklearn_holdout

from ._recipes import boosters, imbalanced, scikit_learn, tables, tuners
from .parity import TOLERANCE

OUTCOMES = ("the same", "a listed difference", "unexplained")


def main():
    counts = defaultdict(Counter)
    for module in (scikit_learn, imbalanced, boosters, tables, tuners):
        for name, recipe in inspect.getmembers(module, inspect.isfunction):
            if recipe.__module__ == module.__name__ and not name.startswith("_"):
                outcome = judge(recipe)
                counts[module.LIBRARY][outcome] += 1
                counts["all"][outcome] += 1
    counts["all"] = counts.pop("all")
    rows = [[name, *(row[each] for each in OUTCOMES)] for name, row in counts.items()]
    print(tabulate(rows, ["taught by", *OUTCOMES]))


def judge(recipe):
    """Return the recipe's outcome, and print it unless the results are the same."""
    with warnings.catch_warnings(action="ignore"):
        expected = recipe(model_selection)
        try:
            found = recipe(sklearn_holdout)
        except Exception as error:
            found = error
    if is_same(found, expected):
        return "the same"
    if recipe.__doc__:
        print(f"{recipe.__name__}: {recipe.__doc__}")
        return "a listed difference"
    print(f"{recipe.__name__}: {found!r:.300} against {expected!r:.300}")
    return "unexplained"


def is_same(found, expected):
    """Compare results part by part, less their timings."""
    if hasattr(expected, "cv_results_") and hasattr(found, "cv_results_"):
        names = "cv_results_", "best_index_", "best_score_", "n_splits_"
        return all(
            is_same(getattr(found, name, None), getattr(expected, name, None))
            for name in names
        )
    if isinstance(expected, Integral):
        return isinstance(found, Integral) and found == expected
    if type(found) is not type(expected):
        return False
    if isinstance(expected, dict):
        return list(found) == list(expected) and all(
            is_same(found[key], value)
            for key, value in expected.items()
            if not key.endswith("_time")
        )
    if isinstance(expected, list | tuple):
        return len(found) == len(expected) and all(map(is_same, found, expected))
    if hasattr(expected, "equals"):
        return expected.equals(found)
    found, expected = (
        each.toarray() if sparse.issparse(each) else np.ma.filled(each, 0)
        for each in (found, expected)
    )
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return False
    if expected.dtype.kind == "f":
        return np.allclose(found, expected, TOLERANCE, TOLERANCE, equal_nan=True)
    return repr(found.tolist()) == repr(expected.tolist())
