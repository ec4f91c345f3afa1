"""``evaluate``, intervals included, against reports on the same folds and metrics."""

from functools import partial

import numpy as np
import skore
from sklearn import metrics, model_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import (
    StratifiedKFold,
    compare_estimators,
    evaluate,
    evaluate_predictions,
)

from ..harness import NEVER_SLOWER, Case, Race
from .selection import assert_close, classes, scaled, target

METRICS = ["accuracy", "precision", "recall", "f1", "roc_auc"]
LOSSES = ["neg_mean_squared_error", "neg_mean_absolute_error", "r2"]
LOGISTIC = scaled(LogisticRegression())
FOREST = RandomForestClassifier(50, random_state=0)


def folds(n_repeats):
    return StratifiedKFold(n_repeats=n_repeats, random_state=0)


def our_accuracy(model, X, y, cv):
    return evaluate(model, X, y, cv=cv).fold_scores["accuracy"]


def their_accuracy(model, X, y, cv):
    found = model_selection.cross_validate(model, X, y, cv=cv, scoring=METRICS)
    return found["test_accuracy"]


def skore_accuracy(model, X, y, cv):
    report = skore.CrossValidationReport(model, X, y, splitter=cv)
    report.metrics.summarize().frame()
    return np.ravel(report.metrics.accuracy(aggregate=None))


def classifier(model, peer, n_repeats):
    arguments = model, *classes(1_000, 20), folds(n_repeats)
    peer(*arguments)  # skore's first call spends seconds on imports.
    return Race(
        partial(our_accuracy, *arguments), partial(peer, *arguments), assert_close
    )


def regressor():
    arguments = scaled(Ridge()), *target(1_000, 20)
    cv = model_selection.RepeatedKFold(n_repeats=5, random_state=0)
    return Race(
        lambda: evaluate(*arguments, cv=cv).fold_scores["r2"],
        lambda: model_selection.cross_validate(*arguments, cv=cv, scoring=LOSSES),
        lambda ours, theirs: assert_close(ours, theirs["test_r2"]),
    )


def comparison():
    models, data = [LOGISTIC, scaled(GaussianNB())], classes(1_000, 20)

    def ours():
        found = compare_estimators(dict(enumerate(models)), *data, cv=folds(5))
        return [found.evaluations[i].fold_scores["accuracy"] for i in (0, 1)]

    return Race(
        ours,
        lambda: [their_accuracy(model, *data, folds(5)) for model in models],
        assert_close,
    )


def fitted(n_rows, rows_per_group):
    """The peer gives the values alone, with no intervals."""
    X, y = classes(n_rows, 5)
    model = LogisticRegression().fit(X[:1_000], y[:1_000])
    groups = np.arange(n_rows) // rows_per_group if rows_per_group else None
    return Race(
        lambda: evaluate(model, X, y, cv="prefit", groups=groups).metrics,
        lambda: metrics.check_scoring(model, METRICS)(model, X, y),
        lambda ours, theirs: assert_close(
            [ours[name].value for name in theirs], list(theirs.values())
        ),
    )


def _scores(n_rows):
    rng = np.random.default_rng(0)
    risk = rng.beta(2, 5, n_rows)
    return (rng.random(n_rows) < risk).astype(int), risk


def from_predictions(n_rows):
    """The peer gives the values alone, with no intervals."""
    y, risk = _scores(n_rows)

    def theirs():
        labels = (risk > 0.5).astype(int)
        found = [getattr(metrics, f"{name}_score")(y, labels) for name in METRICS[:4]]
        return [*found, metrics.roc_auc_score(y, risk)]

    return Race(
        lambda: evaluate_predictions(y, y_score=risk).metrics,
        theirs,
        lambda ours, values: assert_close([ours[k].value for k in METRICS], values),
    )


def subgroups(n_rows):
    """The peer is our own report of all rows."""
    y, risk = _scores(n_rows)
    report, site = evaluate_predictions(y, y_score=risk), np.arange(n_rows) % 10
    return Race(
        lambda: report.by(site).to_frame()["accuracy"].mean(),
        lambda: evaluate_predictions(y, y_score=risk).metrics["accuracy"].value,
        assert_close,
    )


def area(n_rows):
    """The peer is a bootstrap of 1,000 calls, of which 20 are made."""
    y, risk = _scores(n_rows)

    def bootstrap():
        draws = np.random.default_rng(0).integers(n_rows, size=(20, n_rows))
        return np.median([metrics.roc_auc_score(y[at], risk[at]) for at in draws])

    def check(ours, theirs):
        assert ours.low < theirs < ours.high

    call = partial(evaluate_predictions, y, y_score=risk, scoring="roc_auc")
    return Race(lambda: call().metrics["roc_auc"], bootstrap, check, peer_scale=50)


def pairs_of_classes():
    rng = np.random.RandomState(0)
    y = np.arange(1000) % 10
    X = rng.normal(size=(1000, 10)) + np.eye(10)[y]
    model = GaussianNB().fit(X, y)

    def check(ours, theirs):
        assert_close(ours.metrics["roc_auc_ovo"].value, theirs)

    ours = partial(evaluate, model, X, y, cv="prefit", scoring="roc_auc_ovo")
    return Race(ours, partial(metrics.get_scorer("roc_auc_ovo"), model, X, y), check)


def winner():
    """The peer is nested cross-validation, 5 folds within 5."""
    grid = {"max_depth": [2, 4, 6, 8], "min_samples_leaf": [1, 5, 20, 50, 100]}
    search = model_selection.GridSearchCV(
        DecisionTreeClassifier(random_state=0), grid, cv=5, scoring="accuracy"
    )
    X, y = classes(1_000, 20)

    def check(ours, theirs):
        assert ours.low < theirs.mean() < ours.high

    return Race(
        lambda: compare_estimators(search, X, y).selected,
        lambda: model_selection.cross_val_score(search, X, y),
        check,
    )


def cases():
    yield Case("the winner of 20 trees (nested cross-validation)", 4, winner)
    yield Case("roc_auc_ovo, 10 classes (scorer)", NEVER_SLOWER, pairs_of_classes)
    for n_rows in (100, 10_000, 1_000_000):
        size = f"{n_rows:,} rows"
        build = partial(from_predictions, n_rows)
        yield Case(f"evaluate_predictions, {size} (metrics)", NEVER_SLOWER, build)
        yield Case(f"AUC and interval, {size} (bootstrap)", 100, partial(area, n_rows))
    yield Case(
        "10 subgroups, a million rows (the report)", 1 / 3, partial(subgroups, 10**6)
    )
    peers = {"cross_validate": their_accuracy, "skore": skore_accuracy}
    for name, peer in peers.items():
        for n_repeats in (1, 5):
            yield Case(
                f"evaluate, scaled logistic, {5 * n_repeats} folds ({name})",
                2,
                partial(classifier, LOGISTIC, peer, n_repeats),
            )
        build = partial(classifier, FOREST, peer, 1)
        yield Case(f"evaluate, forest, 5 folds ({name})", NEVER_SLOWER, build)
    yield Case("evaluate, scaled ridge, 25 folds (cross_validate)", 2, regressor)
    yield Case("compare_estimators, 2 models, 25 folds (cross_validate)", 2, comparison)
    for n_rows in (100, 100_000, 1_000_000):
        for how, size in (("", 0), (" in groups of 10", 10)):
            name = f"fitted model, {n_rows:,} rows{how} (scorers)"
            yield Case(name, NEVER_SLOWER, partial(fitted, n_rows, size))
