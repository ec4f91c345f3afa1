"""A verdict is true of the model and the new data that it names, or makes no claim."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import (
    GroupKFold,
    Holdout,
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    TimeSeriesSplit,
    compare_estimators,
    describe_splits,
    evaluate,
    problems,
)

from ..datasets import load_table
from .examples import blobs, line

NEAREST = KNeighborsClassifier(1)
SHUFFLED = KFold(5, random_state=0)
PATIENT, VISIT = np.divmod(np.arange(400), 10)
TWICE = np.tile(np.arange(200), 2)


def text(result):
    return " ".join(str(result).split())


def patients():
    """No model can beat 0.5 on new patients."""
    rng = np.random.RandomState(0)
    X = rng.randn(40, 5)[PATIENT] + 0.05 * rng.randn(400, 5)
    return X, rng.randint(2, size=40)[PATIENT]


def noise(n_rows=200):
    rng = np.random.RandomState(0)
    return rng.randn(n_rows, 5), rng.randint(2, size=n_rows)


def walks():
    steps = np.random.RandomState(0).randn(300, 4).cumsum(axis=0)
    X = pd.DataFrame(steps[:, :3], index=pd.date_range("2024-01-01", periods=300))
    return X, steps[:, 3]


def holds_a_half(result):
    return result.metrics["accuracy"].low < 0.5 < result.metrics["accuracy"].high


def makes_no_claim(result):
    has_no_interval = all(np.isnan(each.low) for each in result.metrics.values())
    return has_no_interval and "No claim" in text(result)


def test_groups_with_times_are_new_groups_at_later_times():
    result = evaluate(NEAREST, *patients(), groups=PATIENT, times=VISIT)
    assert holds_a_half(result)
    assert "on new groups at later times" in text(result)


def test_times_alone_are_the_same_groups_at_later_times():
    result = evaluate(NEAREST, *patients(), times=VISIT)
    assert result.metrics["accuracy"].value == 1
    assert "on the same groups at later times" in text(result)


@pytest.mark.parametrize(
    ("cv", "problem"),
    [(TimeSeriesSplit(), "Groups are on both"), (GroupKFold(), "holds the future")],
)
def test_a_splitter_that_contradicts_either_is_offered_both_choices(cv, problem):
    data = {"groups": PATIENT, "times": VISIT}
    with pytest.raises(ValueError, match=r"new_groups=True.*pass times alone"):
        evaluate(NEAREST, *patients(), cv=cv, **data)
    assert problem in describe_splits(cv, PATIENT, **data).problems[0]


def test_no_real_patient_is_on_both_sides_of_a_forward_split():
    table = load_table("survival/pbcseq")

    class Spy(GaussianNB):
        def fit(self, X, y):
            self.seen_ = set(X["id"])
            return super().fit(X, y)

    def n_shared(model, X, y):
        return len(model.seen_ & set(X["id"]))

    X, y = table[["id", "age", "bili"]], table["status"] == 2
    data = {"groups": table["id"], "times": table["day"]}
    assert (
        not evaluate(Spy(), X, y, scoring=n_shared, **data)
        .fold_scores["n_shared"]
        .any()
    )


@pytest.mark.parametrize("name", ["groups", "times", "y", "sample_weight"])
def test_contradicting_indices_are_an_error(name):
    X, y = patients()
    table = pd.DataFrame(X, index=np.arange(400) + 1).assign(y=y, groups=PATIENT)
    table = table.assign(times=VISIT, sample_weight=1.0)
    shuffled = table.sample(frac=1, random_state=0)
    data = {"X": shuffled[[0, 1]], "y": shuffled["y"], name: table[name]}
    message = rf"{name}\.loc\[X\.index\].*to_numpy"
    with pytest.raises(ValueError, match=message):
        evaluate(NEAREST, **data)
    if name != "sample_weight":
        with pytest.raises(ValueError, match=message):
            describe_splits(5, **data)


def test_spellings_of_a_group_are_named_and_kept_together():
    names = [
        f"P{p} " if v % 2 else f"p{p}" for p, v in zip(PATIENT, VISIT, strict=True)
    ]
    result = evaluate(NEAREST, *patients(), groups=names)
    assert holds_a_half(result)
    assert "in 40 groups" in text(result)
    assert "'P0 ' and 'p0', and 39 more" in text(result)
    cv = GroupKFold(random_state=0)
    assert makes_no_claim(evaluate(NEAREST, *patients(), groups=names, cv=cv))
    assert "These splits leak" in text(describe_splits(cv, names, groups=names))
    audit = describe_splits(5, names, groups=names)
    assert "'P0 ' and 'p0'" in audit.problems[0]
    assert "leak" not in text(audit)


def test_spellings_of_a_class_are_named():
    X, y = blobs(10, 10, 10)
    y = np.array(["no", "yes", "Yes "])[y]
    for result in (evaluate(GaussianNB(), X, y, cv=2), describe_splits(2, X, y)):
        assert "'Yes ' and 'yes'" in text(result)


def test_copies_make_no_model_better_than_another():
    X, y = noise()
    models = [DecisionTreeClassifier(random_state=0), LogisticRegression()]
    result = compare_estimators(models, X[TWICE], y[TWICE])
    assert len(result.tied_with_best) == 2
    assert all(map(holds_a_half, result.evaluations.values()))
    assert "400 rows (200 distinct)" in text(result)
    assert "200 of the rows repeat another" in text(result)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_copies_stay_together_whatever_their_targets(container):
    X, y = noise()
    rng = np.random.RandomState(1)
    labels = y[TWICE] ^ (rng.rand(400) < 0.08)
    assert holds_a_half(evaluate(NEAREST, container(X[TWICE]), labels, cv=5))
    numbers = rng.randn(200)[TWICE] + 0.3 * rng.randn(400)
    result = evaluate(KNeighborsRegressor(1), container(X[TWICE]), numbers, cv=5)
    assert result.metrics["r2"].value < 0


@pytest.mark.parametrize("cv", [SHUFFLED, LeaveOneOut(), TimeSeriesSplit()])
def test_a_splitter_that_separates_copies_gets_no_claim(cv):
    X, y = (each[TWICE] for each in noise())
    result = evaluate(NEAREST, X, y, cv=cv)
    assert makes_no_claim(result)
    assert "have a copy in train" in text(result)
    assert not result.meets(accuracy=0.1)
    assert "have a copy in train" in describe_splits(cv, X, y).problems[0]
    assert describe_splits(5, X, y).problems == []


def test_a_few_copies_matter_only_in_a_rare_class():
    X, y = noise(1000)
    rows = np.r_[np.arange(1000), np.arange(8)]
    result = evaluate(NEAREST, X[rows], y[rows], cv=SHUFFLED)
    assert holds_a_half(result)
    assert "too few to matter" in text(result)
    assert makes_no_claim(evaluate(NEAREST, X[rows], rows < 8, cv=SHUFFLED))


@pytest.mark.parametrize("is_led", [False, True])
def test_one_copy_and_rows_that_coincide_keep_the_plain_folds(is_led):
    X, y = problems.led().sample(2000, random_state=0) if is_led else noise(1000)
    X[1], y[1] = X[0], y[0]
    cv = StratifiedKFold(random_state=0)
    expected = np.hstack([test for _, test in cv.split(X, y)])
    assert_array_equal(evaluate(GaussianNB(), X, y, cv=5).predictions.row, expected)
    assert describe_splits(cv, X, y).problems == []


def test_copies_in_a_test_set_do_not_narrow_its_interval():
    X, y = noise(100)
    model = GaussianNB().fit(X + 1, y)
    once, often = (
        evaluate(model, X.repeat(n, axis=0), y.repeat(n), cv="prefit") for n in (1, 9)
    )
    low = once.metrics["accuracy"].low
    assert often.metrics["accuracy"].low == pytest.approx(low, abs=0.01)


def test_groups_that_are_copies_of_each_other_are_joined():
    X, y = (each[TWICE] for each in noise())
    result = evaluate(NEAREST, X, y, groups=PATIENT, cv=5)
    assert holds_a_half(result)
    assert "in 20 groups" in text(result)
    chained = np.r_[PATIENT[:200], 20 + (np.arange(200) + 5) // 10]
    assert makes_no_claim(evaluate(NEAREST, X, y, groups=chained, cv=5))


def test_equal_rows_at_different_times_are_no_copies():
    X, y = (each[TWICE] for each in noise())
    result = evaluate(NEAREST, X, y, times=np.arange(400))
    assert result.fold_scores["accuracy"][-1] == 1
    assert "cop" not in text(result)


@pytest.mark.parametrize("cv", [None, 5])
def test_dates_in_the_index_are_times(cv):
    X, y = walks()
    result = evaluate(KNeighborsRegressor(), X[::-1], y[::-1], cv=cv)
    expected = evaluate(KNeighborsRegressor(), X.to_numpy(), y, times=X.index)
    assert result.metrics["r2"].value == pytest.approx(expected.metrics["r2"].value)
    assert result.metrics["r2"].value < 0
    assert "forward in time by the dates in the index" in text(result)
    assert describe_splits(cv, X[::-1]).problems == []


def test_a_splitter_overrides_the_index_and_narrows_the_claim():
    X, y = walks()
    assert "on rows of the same period" in text(evaluate(Ridge(), X, y, cv=SHUFFLED))
    assert "Train holds the future" in describe_splits(SHUFFLED, X).problems[0]
    grouped = evaluate(Ridge(), X, y, groups=np.arange(300) % 9, cv=3)
    assert "on new groups of the same period" in text(grouped)
    latest = evaluate(Ridge(), X, y, cv=Holdout(50, shuffle=False))
    assert "at later times" in text(latest)


def test_an_index_that_cannot_order_the_rows_says_how_to_ignore_it():
    X, y = walks()
    days = X.index
    assert "repeated" in text(evaluate(Ridge(), X.set_axis(days[[0] * 300]), y))
    three_days = X.set_axis(days[np.arange(300) % 3])
    assert "2 folds forward" in text(evaluate(Ridge(), three_days, y))
    with pytest.raises(ValueError, match="index of X are the times, unless cv"):
        evaluate(Ridge(), three_days, y, cv=5)
    gappy = X.set_axis(days.where(days != days[7]))
    with pytest.raises(ValueError, match=r"missing values.*pass a splitter"):
        evaluate(Ridge(), gappy, y)
    assert evaluate(Ridge(), gappy, y, cv=SHUFFLED).meets(r2=-1)


@pytest.mark.parametrize(
    ("n_train", "subject"),
    [(100, "a model trained on 100 rows"), (120, "the model refitted on all rows")],
)
def test_the_claim_is_for_the_rows_trained_on(n_train, subject):
    X, y = line(200)
    cv = model_selection.ShuffleSplit(10, train_size=n_train, random_state=0)
    assert evaluate(Ridge(), X, y, cv=cv).to_dict()["interval_for"] == subject
    rule = evaluate(lambda rows: rows[:, 0], X, y, cv=cv)
    assert rule.to_dict()["interval_for"] == "the model that was scored"


def test_the_class_that_fails_a_fit_is_named():
    xgboost = pytest.importorskip("xgboost")
    model = xgboost.XGBClassifier(n_estimators=1, n_jobs=1)
    X, y = blobs(20, 1, 20)
    with pytest.raises(ValueError, match="no row of the class 1, which has 1 row"):
        evaluate(model, X, y, cv=2)
    result = compare_estimators([model, GaussianNB()], X, y, cv=2)
    assert "the class 1" in result.failures["xgbclassifier"]
    assert "the class 1" in text(result.evaluations["gaussiannb"])


def test_house_prices_are_numbers():
    table = load_table("modeldata/ames")
    assert describe_splits(5, table, table["Sale_Price"]).classes is None


def test_params_that_the_splitter_cannot_take_are_named():
    with pytest.raises(ValueError, match="label_end, which this KFold does not"):
        evaluate(Ridge(), *line(), params={"label_end": np.arange(80)})


def test_a_class_that_train_lacks_is_named_even_if_train_repeats_rows():
    y = np.repeat(["a", "b", "c"], 10)
    oversampled = np.tile(np.arange(16), 2), np.arange(16, 30)
    report = evaluate(GaussianNB(), np.arange(30.0)[:, None], y, cv=[oversampled])
    assert "no row of the class 'c'" in " ".join(str(report).split())


def test_a_claim_for_growing_train_sets_gives_their_range():
    result = evaluate(Ridge(), *line(120), times=np.arange(120))
    assert "a model trained on 20 to 100 rows at later times" in text(result)


def test_equal_rows_are_no_copies_where_splits_follow_the_index():
    X, y = (each[TWICE] for each in noise())
    X = pd.DataFrame(X, index=pd.date_range("2024-01-01", periods=400))
    assert evaluate(NEAREST, X, y, cv=Holdout(99, shuffle=False)).meets(accuracy=0.5)
