"""The drop-in functions and searches against the same call in scikit-learn."""

from dataclasses import replace
from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble, linear_model, model_selection, neighbors
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout

from ..harness import NEVER_SLOWER, Case, Race
from ..studies import racing

MSE = "neg_mean_squared_error"
PENALTIES = np.logspace(-2, 4, 20)
assert_close = partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-9)


def cancer():
    return datasets.load_breast_cancer(return_X_y=True)


def classes(n_rows, n_columns):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n_rows)
    return rng.normal(size=(n_rows, n_columns)) + y[:, None] / n_columns**0.5, y


def counts():
    X, y = classes(500, 30)
    return np.random.default_rng(0).poisson(np.exp(X)), y


def target(n_rows, n_columns):
    return datasets.make_regression(n_rows, n_columns, noise=50, random_state=0)


def mixed_table():
    rng = np.random.default_rng(0)
    X, y = classes(5_000, 6)
    table = pd.DataFrame(X).add_prefix("number").mask(rng.random(X.shape) < 0.05)
    words = {f"text{i}": rng.choice(list("abcdefgh"), len(y)) for i in range(6)}
    return table.assign(**words), y


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def leave_one_out(model, data, scoring=None, peer_folds=None):
    X, y = data()
    cv = model_selection.LeaveOneOut()
    some = list(islice(cv.split(X), peer_folds)) if peer_folds else cv
    return Race(
        lambda: sklearn_holdout.cross_val_score(model, X, y, cv=cv, scoring=scoring),
        lambda: model_selection.cross_val_score(model, X, y, cv=some, scoring=scoring),
        lambda ours, theirs: assert_close(ours[: len(theirs)], theirs),
        len(y) / (peer_folds or len(y)),
    )


def same_call(name, model, data, **options):
    X, y = data()
    calls = (
        partial(getattr(library, name), model, X, y, **options)
        for library in (sklearn_holdout, model_selection)
    )
    return Race(*calls, assert_close)


def same_arrays(name, model, data, **options):
    def check(ours, theirs):
        for pair in zip(ours, theirs, strict=True):
            assert_close(*pair)

    return replace(same_call(name, model, data, **options), check=check)


def permutations(model, cv):
    """The peer runs the first 49 permutations, and so 50 of 1,001 cross-validations."""
    X, y = classes(500, 20)

    def scores(library, count):
        return library.permutation_test_score(model, X, y, cv=cv, n_permutations=count)[
            1
        ]

    return Race(
        partial(scores, sklearn_holdout, 1_000),
        partial(scores, model_selection, 49),
        lambda ours, theirs: assert_close(ours[:49], theirs),
        1_001 / 50,
    )


def search(model, grid, data, **options):
    X, y = data()

    def means(library):
        fitted = library.GridSearchCV(model, grid, **options).fit(X, y)
        return fitted.cv_results_["mean_test_score"]

    return Race(
        partial(means, sklearn_holdout), partial(means, model_selection), assert_close
    )


def race(learner, n_folds):
    sample = racing.Sample(*racing.JUDGED_ON[1], learner, seed=0)
    X, y = sample.X[: racing.N_ROWS], sample.y[: racing.N_ROWS]
    options = {"n_iter": 40, "cv": n_folds, "scoring": "roc_auc", "random_state": 0}

    def fit(library, **extra):
        model, space = racing.LEARNERS[learner]
        return library.RandomizedSearchCV(model, space, **options, **extra).fit(X, y)

    def check(ours, theirs):
        """The two may choose differently; the racing study measures what that loses."""
        means = theirs.cv_results_["mean_test_score"]
        assert_close(ours.best_score_, means[ours.best_index_])

    return Race(
        partial(fit, sklearn_holdout, race=True), partial(fit, model_selection), check
    )


def ridge_path():
    X, y = target(20_000, 50)
    ours = sklearn_holdout.GridSearchCV(
        linear_model.Ridge(),
        {"alpha": PENALTIES},
        cv=sklearn_holdout.LeaveOneOut(),
        scoring=MSE,
    )
    return Race(
        lambda: ours.fit(X, y).best_score_,
        lambda: linear_model.RidgeCV(PENALTIES).fit(X, y).best_score_,
        assert_close,
    )


def _leave_one_out_cases():
    ridge, lda = linear_model.Ridge(), LinearDiscriminantAnalysis()
    qda = QuadraticDiscriminantAnalysis(reg_param=0.01)
    regression = partial(target, 500, 30)
    small = {
        "LDA": (lda, cancer),
        "QDA": (qda, cancer),
        "GaussianNB": (GaussianNB(), cancer),
        "BernoulliNB": (BernoulliNB(), counts),
        "NearestCentroid": (neighbors.NearestCentroid(), cancer),
        "RidgeClassifier": (linear_model.RidgeClassifier(), cancer),
        "Ridge": (ridge, regression, MSE),
        "LinearRegression": (linear_model.LinearRegression(), regression, MSE),
        "neighbours": (neighbors.KNeighborsClassifier(), cancer),
    }
    for name, (model, *rest) in small.items():
        for how, wrapped in (("", model), ("scaled ", scaled(model))):
            build = partial(leave_one_out, wrapped, *rest)
            yield Case(f"leave-one-out, 500 rows: {how}{name}", 100, build)
    build = partial(leave_one_out, MultinomialNB(), counts)
    yield Case("leave-one-out, 500 rows: MultinomialNB", 100, build)
    logistic = linear_model.LogisticRegression()
    build = partial(leave_one_out, logistic, partial(classes, 500, 30))
    yield Case("leave-one-out, 500 rows: logistic", 40, build)
    build = partial(leave_one_out, scaled(logistic), cancer)
    yield Case("leave-one-out, 500 rows: scaled logistic", 40, build)
    for name, model, data, scoring in (
        ("LDA", lda, classes, None),
        ("QDA", qda, classes, None),
        ("Ridge", ridge, target, MSE),
        ("scaled LDA", scaled(lda), classes, None),
        ("scaled Ridge", scaled(ridge), target, MSE),
    ):
        build = partial(leave_one_out, model, partial(data, 5_000, 20), scoring, 200)
        yield Case(f"leave-one-out, 5,000 x 20: {name}", 1_000, build)
        if name in ("LDA", "Ridge"):
            build = partial(leave_one_out, model, partial(data, 10**6, 20), scoring, 2)
            yield Case(f"leave-one-out, 1,000,000 x 20: {name}", 1_000, build, 1_500)


def _search_cases():
    yield Case("20 penalties, leave-one-out, 20,000 x 50 (RidgeCV)", 2, ridge_path)
    columns = make_column_transformer(
        (scaled(SimpleImputer()), [f"number{i}" for i in range(6)]),
        (OneHotEncoder(), [f"text{i}" for i in range(6)]),
    )
    searches = {
        ("20 penalties x 10 folds, 100,000 x 100", 50): (
            linear_model.Ridge(),
            {"alpha": PENALTIES},
            partial(target, 100_000, 100),
            {"cv": 10},
        ),
        ("30 values of k x 5 folds, 5,000 x 20", 15): (
            neighbors.KNeighborsClassifier(),
            {"n_neighbors": range(1, 31)},
            partial(classes, 5_000, 20),
            {},
        ),
        ("30 values of k x 5 folds, 569 x 30, scaled", 15): (
            scaled(neighbors.KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": range(1, 31)},
            cancer,
            {},
        ),
        ("6 forest sizes x 5 folds", 2.5): (
            ensemble.RandomForestClassifier(random_state=0),
            {"n_estimators": range(25, 151, 25)},
            cancer,
            {},
        ),
        ("12 candidates behind a ColumnTransformer", 2): (
            make_pipeline(columns, linear_model.LogisticRegression()),
            {"logisticregression__C": np.logspace(-3, 2, 12)},
            mixed_table,
            {},
        ),
        ("no shortcut: search, SVC, 100 x 5", NEVER_SLOWER): (
            SVC(),
            {"C": [0.1, 1, 10]},
            partial(classes, 100, 5),
            {},
        ),
    }
    for (name, least), (*arguments, options) in searches.items():
        yield Case(name, least, partial(search, *arguments, **options))


def _curve_cases():
    ridge, lda = linear_model.Ridge(), LinearDiscriminantAnalysis()
    stump = DecisionTreeClassifier(max_depth=1, random_state=0)
    penalties = {"param_name": "alpha", "param_range": PENALTIES}
    depths = {"param_name": "max_depth", "param_range": [1, 2]}
    for n_rows, n_columns in ((500, 20), (20_000, 50)):
        size = f"{n_rows:,} x {n_columns}"
        numbers, labels = (partial(f, n_rows, n_columns) for f in (target, classes))
        build = partial(same_arrays, "validation_curve", ridge, numbers, **penalties)
        yield Case(f"validation_curve, 20 penalties, {size}", 15, build)
        for name, model, data in (("Ridge", ridge, numbers), ("LDA", lda, labels)):
            build = partial(same_arrays, "learning_curve", model, data)
            yield Case(f"learning_curve, {name}, {size}", 3, build)
    for function, options in (
        ("learning_curve", {}),
        ("validation_curve", depths),
        ("permutation_test_score", {"n_permutations": 10}),
    ):
        for n_rows in (100, 10_000):
            data = partial(classes, n_rows, 5)
            build = partial(same_arrays, function, stump, data, **options)
            name = f"no shortcut: {function}, stump, {n_rows:,} x 5"
            yield Case(name, NEVER_SLOWER, build)


def _permutation_cases():
    ridge, lda = linear_model.RidgeClassifier(), LinearDiscriminantAnalysis()
    fixed, stratified = model_selection.KFold(), model_selection.StratifiedKFold()
    for name, least, model, cv in (
        ("fixed folds: ridge", 100, ridge, fixed),
        ("fixed folds: ridge regressor", 100, linear_model.Ridge(), fixed),
        (
            "fixed folds: scaled ridge",
            100,
            make_pipeline(StandardScaler(), ridge),
            fixed,
        ),
        ("fixed folds: LDA", 100, lda, fixed),
        ("fixed folds: neighbours", 30, neighbors.KNeighborsClassifier(), fixed),
        ("stratified folds: ridge", 20, ridge, stratified),
        ("stratified folds: LDA", 20, lda, stratified),
    ):
        build = partial(permutations, model, cv)
        yield Case(f"1,000 permutations, 500 x 20, {name}", least, build)


def _race_cases():
    for learner, (n_folds, least) in product(racing.LEARNERS, ((5, 3), (10, 4.5))):
        name = f"race: 40 candidates x {n_folds} folds, {learner}, 1,000 customers"
        yield Case(name, least, partial(race, learner, n_folds))


def cases():
    yield from _race_cases()
    yield from _curve_cases()
    yield from _permutation_cases()
    yield from _leave_one_out_cases()
    yield from _search_cases()
    stump = DecisionTreeClassifier(max_depth=1, random_state=0)
    for function in ("cross_val_score", "cross_val_predict"):
        for n_rows in (50, 300_000):
            build = partial(same_call, function, stump, partial(classes, n_rows, 5))
            name = f"no shortcut: {function}, stump, {n_rows:,} x 5"
            yield Case(name, NEVER_SLOWER, build)
