"""The four guards, tried on ridge regression."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from sklearn_holdout import cross_val_score
from sklearn_holdout._shortcuts import ridge

from ..shortcuts.parity import SPLITTERS, assert_parity, make_data, scaled

LOO = SPLITTERS["leave-one-out"]


@pytest.fixture
def fits(monkeypatch):
    """The sizes of the train sets that ``Ridge`` is really fitted on."""
    sizes, fit = [], Ridge.fit
    monkeypatch.setattr(
        Ridge, "fit", lambda self, X, y: sizes.append(len(y)) or fit(self, X, y)
    )
    return sizes


def leave_one_out(scoring="neg_mean_absolute_error", **options):
    X, y = make_data(n_classes=0)
    return cross_val_score(Ridge(), X, y, cv=LOO, scoring=scoring, **options)


def test_one_fold_is_really_fitted(fits):
    leave_one_out()
    assert fits == [29]


@pytest.mark.parametrize(
    "options", [{"engine": "refit"}, {"scoring": lambda model, X, y: model.coef_[0]}]
)
def test_every_fold_is_fitted_on_request_or_for_an_opaque_scorer(fits, options):
    leave_one_out(**options)
    assert fits == [29] * 30


def test_a_subclass_is_refitted_even_under_the_same_name():
    doubled = type("Ridge", (Ridge,), {"predict": lambda self, X: 2 * X[:, 0]})
    scaler = type("StandardScaler", (StandardScaler,), {})
    behind = scaled(Ridge()).set_params(standardscaler=scaler())
    for result in assert_parity([doubled(), behind], *make_data(n_classes=0), LOO):
        assert not result.shortcut


def test_a_parameter_that_a_later_release_adds_is_refitted(monkeypatch):
    rules = ridge.SHORTCUT.parameters["Ridge"]
    monkeypatch.delitem(rules, "tol")
    (result,) = assert_parity(Ridge(), *make_data(n_classes=0), LOO)
    assert result.engine.startswith("refit: no shortcut for tol")


def test_a_shortcut_that_a_real_fit_contradicts_is_dropped(monkeypatch):
    solve = ridge.SHORTCUT.solve

    def slightly_off(models, data):
        return solve(models, replace(data, y=data.y * (1 + 1e-6)))

    monkeypatch.setattr(ridge, "SHORTCUT", replace(ridge.SHORTCUT, solve=slightly_off))
    assert_parity([Ridge(1), Ridge(2)], *make_data(n_classes=0), LOO, is_faulty=True)


def test_a_fold_whose_row_alone_fixes_a_coefficient_is_refitted():
    X, y = make_data("vanishing column", n_classes=0)
    (result,) = assert_parity(scaled(Ridge(1e-9)), X, y, LOO)
    assert result.engine.startswith("refit") or 3 in result.outcomes


def test_missing_values_fail_as_in_a_real_fit():
    X, y = make_data(n_classes=0)
    X[4, 1] = np.nan
    (result,) = assert_parity(Ridge(), X, y, LOO)
    assert "NaN" in result.failure.message
