import numpy as np
import pytest
from joblib import parallel_config
from sklearn import clone, config_context, metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout as ours
from sklearn_holdout._render import progress

from ..shortcuts.parity import make_data
from .oracle import assert_same_table, counting_fits

N_ROWS = 500
ROWS = np.arange(N_ROWS)
LABELS = ROWS % 2
FOLDS = ours.KFold(5)


class Column(ClassifierMixin, BaseEstimator):
    """Its scores are one column of ``X``. Column 0 holds the rows' numbers."""

    def __init__(self, column=1, needs_row=None):
        self.column = column
        self.needs_row = needs_row

    def fit(self, X, y, sample_weight=None):
        if self.needs_row is not None and self.needs_row not in X[:, 0]:
            raise ArithmeticError("a row is missing")
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        positive = 1 / (1 + np.exp(-X[:, self.column]))
        return np.column_stack([1 - positive, positive])

    def predict(self, X):
        return (X[:, self.column] > 0).astype(int)


class Number(RegressorMixin, Column):
    def predict(self, X):
        return X[:, self.column]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags = None
        return tags


def noisy(*noises, seed=0):
    noise = np.random.default_rng(seed).normal(size=(N_ROWS, len(noises))) * noises
    return np.column_stack([ROWS, 2 * LABELS[:, None] - 1 + noise])


def wrong_on(*rows):
    """Make a candidate's column for each set of rows, wrong on just those."""
    signs = [np.where(np.isin(ROWS, each), -1, 1) for each in rows]
    return np.column_stack([ROWS, *(sign * (2 * LABELS - 1) for sign in signs)]) * 1.0


def race(X, model=None, params=None, grid=None, y=LABELS, **options):
    grid = grid or {"column": range(1, X.shape[1])}
    options = {"cv": FOLDS, "race": True} | options
    search = ours.GridSearchCV(model or Column(), grid, **options)
    return search.fit(X, y, **(params or {}))


def n_run(*args, **options):
    return race(*args, **options).cv_results_["n_splits_run"].tolist()


def test_the_table_holds_the_full_searchs_scores_for_the_splits_run():
    X = noisy(4, 0.7, 1, 0.75, 1.1, 9)
    with counting_fits(Column) as fits:
        search = race(X, return_train_score=True)
    found = search.cv_results_
    full = race(X, return_train_score=True, race=False).cv_results_
    counts = found["n_splits_run"]
    assert list(found) == [*full, "n_splits_run"]
    assert len(fits) == counts.sum() + 1 < 20
    for side in ("test", "train"):
        expected = np.array([full[f"split{s}_{side}_score"] for s in range(5)])
        expected[np.arange(5)[:, None] >= counts] = np.nan
        table = [found[f"split{s}_{side}_score"] for s in range(5)]
        np.testing.assert_array_equal(table, expected)
        np.testing.assert_allclose(found[f"mean_{side}_score"], np.nanmean(expected, 0))
        np.testing.assert_allclose(found[f"std_{side}_score"], np.nanstd(expected, 0))
    assert np.isfinite(found["mean_fit_time"]).all()
    assert search.best_index_ == full["rank_test_score"].argmin()


def test_a_dropped_candidate_never_wins_though_its_mean_is_higher():
    X = wrong_on(range(10), range(100, 400))
    found = race(X)
    assert found.cv_results_["mean_test_score"].tolist() == [0.9, 0.4]
    assert found.cv_results_["rank_test_score"].tolist() == [2, 1]
    assert (found.best_index_, found.best_score_) == (1, 0.4)
    chosen = race(X, refit=lambda table: table["mean_test_score"].argmax())
    assert chosen.best_params_ == {"column": 2}


@pytest.mark.parametrize(
    ("behind", "ahead", "expected"),
    [(0, 0, 5), (1, 0, 5), (2, 0, 1), (12, 8, 5), (13, 8, 1)],
)
def test_rows_are_paired_and_a_gap_of_about_one_error_drops(behind, ahead, expected):
    both_wrong = [*range(50, 90)]
    X = wrong_on([*range(30, 30 + ahead), *both_wrong], [*range(behind), *both_wrong])
    assert n_run(X) == [5, expected]


def test_the_first_of_many_splits_needs_a_clearer_gap():
    X = wrong_on([], range(2))
    assert n_run(X, cv=ours.KFold(20)) == [20, 2]


@pytest.mark.parametrize(
    "scoring",
    [
        "roc_auc",
        "neg_log_loss",
        "average_precision",
        "f1_macro",
        "adjusted_rand_score",
        metrics.make_scorer(metrics.zero_one_loss, greater_is_better=False),
        metrics.make_scorer(lambda y, guess: -(np.mean(y != guess) ** 3)),
    ],
)
def test_any_metric_of_predictions_drops_after_one_split(scoring):
    assert n_run(noisy(3, 0.5), scoring=scoring) == [1, 5]


@pytest.mark.parametrize("scoring", [None, "neg_median_absolute_error"])
def test_regressors_race(scoring):
    assert n_run(noisy(3, 0.5), Number(), y=2.0 * LABELS - 1, scoring=scoring) == [1, 5]


def test_a_scorer_that_needs_the_model_races_on_fold_scores():
    def scorer(model, X, y):
        return model.score(X, y)

    assert n_run(noisy(3, 0.5), scoring=scorer) == [2, 5]
    # Far behind on one split and level on the others, it is within the splits' noise.
    assert n_run(wrong_on([], range(50)), scoring=scorer) == [5, 5]


def test_the_metric_that_refit_names_decides_or_else_all_do():
    X = wrong_on(ROWS[::4], ROWS[1::4], ROWS[ROWS % 4 < 3])
    scoring = ["precision", "recall"]
    assert n_run(X, scoring=scoring, refit="recall") == [5, 1, 1]
    assert n_run(X, scoring=scoring, refit="precision") == [1, 5, 1]
    assert n_run(X, scoring=scoring, refit=False) == [5, 5, 1]

    def named(model, X, y):
        return {name: metrics.get_scorer(name)(model, X, y) for name in scoring}

    assert n_run(X, scoring=named, refit="recall") == [5, 2, 2]


def test_groups_are_paired_whole():
    X, groups = wrong_on(range(40, 60), range(40)), {"groups": ROWS // 20}
    assert n_run(X) == [5, 1]
    assert n_run(X, params=groups) == [5, 5]
    assert n_run(wrong_on([], ROWS[::3]), params=groups) == [5, 1]


def test_one_group_alone_drops_nothing():
    options = {"cv": ours.LeaveOneGroupOut(), "params": {"groups": ROWS // 100}}
    assert n_run(wrong_on([], ROWS[::3]), **options) == [5, 2]


def test_one_window_of_time_drops_nothing():
    options = {"cv": 4, "params": {"times": ROWS}}
    assert n_run(wrong_on([], ROWS[::3]), **options) == [4, 2]
    assert n_run(wrong_on([], range(100, 200)), **options) == [4, 4]


@pytest.mark.parametrize("routing", [False, True])
def test_weights_decide_who_is_behind_and_how_clearly(routing):
    X, few = wrong_on(ROWS[::5], ROWS[ROWS % 5 > 2]), ROWS % 100 == 5
    with config_context(enable_metadata_routing=routing):
        model, scoring = Column(), "accuracy"
        if routing:
            model.set_fit_request(sample_weight=False)
            scoring = metrics.get_scorer(scoring).set_score_request(sample_weight=True)

        def weighted(weights):
            return n_run(X, model, {"sample_weight": weights}, scoring=scoring)

        assert weighted(np.ones(N_ROWS)) == [5, 1]
        assert weighted(np.where(ROWS % 5, 1.0, 9.0)) == [1, 5]
        assert weighted(np.where(few, 100.0, 1.0))[0] > 1


def test_a_function_that_takes_no_weights_scores_without_them():
    with pytest.warns(UserWarning, match="does not support sample_weight"):
        counts = n_run(
            noisy(3, 0.5),
            params={"sample_weight": ROWS + 1.0},
            scoring=lambda model, X, y: model.score(X, y),
        )
    assert counts == [2, 5]


@pytest.mark.parametrize("cv", [ours.Holdout(random_state=0), ours.LeaveOneOut()])
def test_where_no_test_holds_nothing_is_dropped(cv):
    X, y = noisy(9, 0.1)[:30], LABELS[:30]
    found = race(X, y=y, cv=cv).cv_results_
    assert found.pop("n_splits_run").tolist() == [cv.get_n_splits(X)] * 2
    assert_same_table(found, race(X, y=y, cv=cv, race=False).cv_results_)


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize(("error_score", "mean"), [(np.nan, np.nan), (-9, -1)])
def test_if_the_leader_fails_those_it_put_out_race_again(error_score, mean):
    grid = [{"column": [1], "needs_row": [499]}, {"column": [2, 3]}]
    X = wrong_on([], ROWS[::5], ROWS[::2])
    with (
        pytest.warns(FitFailedWarning, match="1 fits failed"),
        counting_fits(Column) as fits,
    ):
        search = race(X, grid=grid, error_score=error_score)
    assert search.best_params_ == {"column": 2}
    assert search.cv_results_["n_splits_run"].tolist() == [5, 5, 1]
    assert len(fits) == 12
    np.testing.assert_equal(search.cv_results_["mean_test_score"][0], mean)
    with pytest.raises(ArithmeticError):
        race(X, grid=grid, error_score="raise")


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_candidate_that_scores_nan_stops_and_ranks_last():
    grid = [{"needs_row": [0]}, {"column": [1, 2]}]
    with pytest.warns(FitFailedWarning, match="1 fits failed out of a total of 7"):
        found = race(noisy(0.5, 3), grid=grid).cv_results_
    assert found["rank_test_score"].tolist() == [3, 1, 2]
    with pytest.raises(ValueError, match="All the 2 fits failed"):
        race(noisy(0.5, 3), Column(needs_row=-1))


def test_candidates_that_a_shortcut_serves_are_not_raced_but_may_lead():
    X, y = make_data(n_rows=300)
    stump = DecisionTreeClassifier(min_impurity_decrease=1)
    grid = [{"last__alpha": [1, 1e9]}, {"last": [stump]}]
    search = race(
        X + y[:, None], Pipeline([("last", RidgeClassifier())]), grid=grid, y=y
    )
    assert search.cv_results_["n_splits_run"].tolist() == [5, 5, 1]
    assert search.engine_.startswith("shortcut: least squares")


@pytest.mark.filterwarnings("ignore")
def test_a_shortcuts_candidate_that_fails_on_a_later_split_puts_none_out():
    X, y = make_data(n_rows=300)
    X, everything = X + y[:, None], np.arange(300)
    one_class = np.flatnonzero(y)[:50]
    cv = [*list(FOLDS.split(X))[:3], (one_class, np.setdiff1d(everything, one_class))]
    stump = DecisionTreeClassifier(min_impurity_decrease=1)
    grid = {"last": [QuadraticDiscriminantAnalysis(), stump]}
    search = race(X, Pipeline([("last", stump)]), grid=grid, y=y, cv=cv)
    assert search.engine_.startswith("shortcut")
    assert search.cv_results_["n_splits_run"].tolist() == [4, 4]
    assert search.best_index_ == 1


def test_workers_and_the_kind_of_search_change_nothing():
    X = noisy(1, 0.8, 0.9, 2, 0.85)
    expected = race(X).cv_results_
    with parallel_config(backend="threading"):
        assert_same_table(race(X, n_jobs=2).cv_results_, expected)
    randomized = ours.RandomizedSearchCV(
        Column(), {"column": range(1, 6)}, n_iter=5, cv=FOLDS, race=True
    )
    assert_same_table(randomized.fit(X, LABELS).cv_results_, expected)


def test_a_race_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    X = noisy(1, 0.8, 2)
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, processes=False, **local) as cluster,
        distributed.Client(cluster),
        parallel_config(backend="dask"),
    ):
        found = race(X, n_jobs=2).cv_results_
    assert_same_table(found, race(X).cv_results_)


@pytest.mark.parametrize(
    ("given", "inner", "n_splits"),
    [
        ({"groups": ROWS // 50}, ours.LeaveOneGroupOut(), 2),
        ({"times": ROWS}, 5, 2),
        ({}, 5, 1),
    ],
)
def test_a_race_inside_a_report_knows_the_design(given, inner, n_splits):
    search = ours.GridSearchCV(Column(), {"column": [1, 2]}, cv=inner, race=True)
    X = wrong_on([], ROWS[::3])
    report = ours.evaluate(search, X, LABELS, cv=2, return_estimator=True, **given)
    for fitted in report.estimators:
        assert fitted.cv_results_["n_splits_run"].tolist() == [5, n_splits]


def test_a_subclass_says_that_it_does_not_race():
    class Own(ours.GridSearchCV):
        pass

    with pytest.warns(UserWarning, match="race=True drops no candidate"):
        search = Own(Column(), {"column": [1, 2]}, race=True).fit(noisy(1, 9), LABELS)
    assert search.cv_results_["n_splits_run"].tolist() == [5, 5]


@pytest.mark.parametrize("options", [{"race": "yes"}, {"progress": "always"}])
def test_bad_arguments_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}.*True or False"):
        race(noisy(1), **options)


@pytest.mark.parametrize("races", [False, True])
def test_progress_counts_every_fit_and_keeps_the_shortcut(races, monkeypatch):
    bars = []

    def show_bar(total, delay):
        bars.append([total])
        yield bars[-1].append

    monkeypatch.setattr(progress, "_show_bar", show_bar)
    monkeypatch.setattr(progress, "is_watched", lambda: True)
    race(noisy(0.5, 3, 3), race=races)
    ridges = ours.GridSearchCV(RidgeClassifier(), {"alpha": [1, 2]}, race=races)
    assert ridges.fit(*make_data()).engine_ == "shortcut: least squares"
    clone(ridges).set_params(progress=False).fit(*make_data())
    ours.evaluate(ridges, *make_data(), cv=2)
    assert [(total, sum(done)) for total, *done in bars] == [(15, 15), (10, 10), (2, 2)]
