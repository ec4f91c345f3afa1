"""One call made to us and to scikit-learn, and the comparison of what comes back."""

import warnings
from contextlib import contextmanager
from functools import wraps
from unittest.mock import patch

import numpy as np
from sklearn import model_selection

import sklearn_holdout


def _observe(call, library):
    with warnings.catch_warnings(record=True, action="always") as caught:
        return call(library), {warning.category for warning in caught}


def both(call):
    """Return ``call(library)`` for ours and theirs, which must warn alike."""
    ours, our_warnings = _observe(call, sklearn_holdout)
    theirs, their_warnings = _observe(call, model_selection)
    assert our_warnings == their_warnings
    return ours, theirs


@contextmanager
def counting_fits(kind):
    """Yield a list that gains each estimator of this class as it is really fitted."""
    fitted, fit = [], kind.fit

    @wraps(fit)
    def noting(self, *args, **params):
        fitted.append(self)
        return fit(self, *args, **params)

    with patch.object(kind, "fit", noting):
        yield fitted


def assert_same_table(ours, theirs):
    assert list(ours) == list(theirs)
    for key, column in theirs.items():
        if key.endswith("_time") or key == "estimator":
            assert np.shape(ours[key])[:1] == np.shape(column)[:1]
        elif key.startswith(("param", "rank", "indices")):
            assert repr(ours[key]) == repr(column)
        else:
            np.testing.assert_allclose(ours[key], column, 1e-8, 1e-10, err_msg=key)


def same_scores(*args, **options):
    """Assert that ``cross_validate`` agrees, and return our results."""
    ours, theirs = both(lambda library: library.cross_validate(*args, **options))
    assert_same_table(ours, theirs)
    return ours


def same_search(estimator, grid, X, y, params=None, kind="GridSearchCV", **options):
    """Assert that a search agrees, and return ours."""

    def fit(library):
        search = getattr(library, kind)(estimator, grid, **options)
        return search.fit(X, y, **(params or {}))

    ours, theirs = both(fit)
    assert_same_table(ours.cv_results_, theirs.cv_results_)
    learnt = {name for name in vars(theirs) if name[-1] == "_" and name[0] != "_"}
    assert {name for name in vars(ours) if name[-1] == "_"} == learnt | {"engine_"}
    for name in learnt & {"best_index_", "best_params_", "multimetric_", "n_splits_"}:
        assert getattr(ours, name) == getattr(theirs, name)
    if "best_estimator_" in learnt:
        np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    return ours
