"""What a candidate can ask for beside its responses on the test rows."""

import numpy as np
import pytest
from sklearn import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from sklearn_holdout._engine import (
    Candidate,
    CrossValidation,
    Run,
    predict_held_out,
    predict_prefit,
)
from sklearn_holdout._splitters.splits import draw_splits

from ..shortcuts.parity import SPLITTERS, make_data, scaled, share_refitted

LABELS = (("predict",),)
TANH = FunctionTransformer(np.tanh)


class Shifts(FunctionTransformer):
    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X) + 1


def cross_validation(X, y, cv="k-fold", **options):
    return CrossValidation(X, y, draw_splits(SPLITTERS[cv], X, y), **options)


def fits_of(model, cv):
    trains = map(cv.splits.train, range(cv.splits.n_splits))
    return [clone(model).fit(cv.X[train], cv.y[train]) for train in trains]


@pytest.mark.parametrize(
    ("models", "refitted"),
    [
        ([scaled(Ridge())], 0),
        ([make_pipeline(TANH, Ridge(alpha)) for alpha in (1, 30)], 0),
        ([make_pipeline(TANH, KNeighborsClassifier(k)) for k in (1, 3, 5)], 0),
        ([RandomForestClassifier(n, random_state=0) for n in (1, 3)], 0),
        # It gives the train rows other values in ``fit_transform``.
        ([make_pipeline(Shifts(), Ridge(alpha)) for alpha in (1, 30)], 0),
        ([SVC()], 1),
    ],
)
def test_train_rows_are_predicted_as_by_a_refit(models, refitted):
    cv = cross_validation(*make_data(n_rows=24))
    asked = [Candidate(model, LABELS, predict_train=True) for model in models]
    for model, result in zip(models, predict_held_out(cv, asked), strict=True):
        assert share_refitted(result) == refitted
        for split, fitted in enumerate(fits_of(model, cv)):
            for side, rows in (
                (result, cv.splits.test(split)),
                (result.train, cv.splits.train(split)),
            ):
                np.testing.assert_array_equal(side.splits.test(split), rows)
                np.testing.assert_allclose(
                    side.outcome(split).responses["predict"],
                    fitted.predict(cv.X[rows]),
                    rtol=1e-8,
                )


@pytest.mark.parametrize("kind", ["plain", "float32"])
@pytest.mark.parametrize(
    ("model", "splitter"),
    [
        (LinearDiscriminantAnalysis(), "leave-one-out"),
        (scaled(GaussianNB()), "k-fold"),
        (NearestCentroid(), "k-fold"),
        (KNeighborsClassifier(), "leave-one-out"),
        (scaled(LogisticRegression(tol=1e-4)), "leave-one-out"),
        (RandomForestClassifier(3, random_state=0), "k-fold"),
    ],
)
def test_wanted_probabilities_come_without_more_refits(model, splitter, kind):
    X, y = make_data(kind, 3, 24)
    cv = cross_validation(X, y, splitter, allow_near_optimum=True)
    without, result = (
        predict_held_out(cv, [Candidate(model, LABELS, wants_probabilities=wants)])[0]
        for wants in (False, True)
    )
    assert share_refitted(result) <= share_refitted(without) + 0.05
    fits = list(enumerate(fits_of(model, cv)))
    for method in ("predict", "predict_proba"):
        real = [getattr(fit, method)(X[cv.splits.test(i)]) for i, fit in fits]
        ours = result.stack((method,), np.arange(3))
        np.testing.assert_allclose(ours, np.concatenate(real), atol=2e-3)


class NoProbabilities(GaussianNB):
    def predict_proba(self, X):
        raise NotImplementedError


@pytest.mark.parametrize("model", [SVC(), NoProbabilities(), LogisticRegression()])
def test_probabilities_that_cannot_be_had_fail_nothing(model):
    cv = cross_validation(*make_data(), "leave-one-out", raise_errors=True)
    (result,) = predict_held_out(
        cv, [Candidate(model, LABELS, wants_probabilities=True)]
    )
    assert result.failure is None
    assert result.stack(("predict",), np.arange(2)) is not None
    assert result.stack(("predict_proba",), np.arange(2)) is None


def test_kept_estimators_are_whole_pipelines():
    cv, model = cross_validation(*make_data(n_classes=0)), scaled(Ridge())
    (result,) = predict_held_out(cv, [Candidate(model, LABELS, keep_estimator=True)])
    for split, fitted in enumerate(fits_of(model, cv)):
        kept = result.outcome(split).estimator
        np.testing.assert_array_equal(kept.predict(cv.X), fitted.predict(cv.X))


def test_inspect_can_see_the_very_input_of_fit():
    class Remembers(GaussianNB):
        def fit(self, X, y):
            self.X_ = X
            return self

    def is_input(fitted, train, test, X):
        return fitted.X_ is X

    asked = Candidate(Remembers(), inspect=is_input, inspects_input=True)
    (result,) = predict_held_out(cross_validation(*make_data()), [asked])
    assert result.outcome(0).inspected is True


def test_any_candidates_run_on_any_splits():
    cv = cross_validation(*make_data())
    models = [SVC(), GaussianNB(), SVC(C=9)]
    models += [RandomForestClassifier(n, random_state=0) for n in (1, 2)]
    candidates = [Candidate(model, LABELS) for model in models]
    run = Run(cv, candidates)
    assert run.served_together() == [1, 3, 4]
    run.fit_pending([2, 1], [3, 0])
    assert [list(result.outcomes) for result in run.results] == [[], [], [0, 3], [], []]
    first = run.results[2].outcomes[0]
    run.fit_pending()
    assert run.results[2].outcomes[0] is first
    for ours, whole in zip(run.results, predict_held_out(cv, candidates), strict=True):
        assert ours.engine == whole.engine
        np.testing.assert_array_equal(
            *(result.stack(("predict",), np.arange(2)) for result in (ours, whole))
        )


def test_a_prefit_model_is_asked_and_not_fitted():
    X, y = make_data()
    cv, model = cross_validation(X, 1 - y), GaussianNB().fit(X, y)
    result = predict_prefit(cv, Candidate(model, LABELS, wants_probabilities=True))
    np.testing.assert_array_equal(
        result.stack(("predict_proba",), np.arange(2)),
        model.predict_proba(X[cv.splits.test_rows]),
    )
