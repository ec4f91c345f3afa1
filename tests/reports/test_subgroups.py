"""Subgroups and other thresholds, from the held-out predictions alone."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from statsmodels.discrete.discrete_model import Logit
from statsmodels.stats.proportion import confint_proportions_2indep

from sklearn_holdout import evaluate, evaluate_predictions

from .examples import Counting, blobs

X, y = blobs(180, 120)
SITE = np.array(["north", "south", "west"])[np.arange(300) % 3]
RISK = GaussianNB().fit(X, y).predict_proba(X)[:, 1]


@pytest.fixture(scope="module")
def report():
    return evaluate(GaussianNB(), X, y)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"groups": np.arange(300) // 10},
        {"times": np.arange(300)},
        {"sample_weight": np.arange(300) % 5},
    ],
    ids="".join,
)
def test_a_subgroup_of_a_test_set_is_the_report_of_its_rows(keywords):
    parts = evaluate_predictions(y, y_score=RISK, **keywords).by(SITE)
    at = SITE == "south"
    cut = {name: column[at] for name, column in keywords.items()}
    alone = evaluate_predictions(y[at], y_score=RISK[at], **cut)
    for name, each in parts["south"].metrics.items():
        expected = alone.metrics[name]
        assert (each.value, each.low) == pytest.approx((expected.value, expected.low))


def test_subgroups_share_out_the_predictions(report):
    frame = report.predictions.to_frame()
    for site, part in report.by(SITE).items():
        own = frame[SITE[frame["row"]] == site].reset_index(drop=True)
        pd.testing.assert_frame_equal(part.predictions.to_frame(), own)
        accuracy = part.metrics["accuracy"]
        assert accuracy.value == pytest.approx((own["y_true"] == own["y_pred"]).mean())
        # Five repeats of 100 rows say no more than 100 rows do.
        assert accuracy.high - accuracy.low > 0.12
        assert f"on new rows in subgroup {site}" in " ".join(str(part).split())


def test_a_subgroup_keeps_the_numbers_of_its_splits():
    report = evaluate(GaussianNB(), X, y, times=np.arange(300))
    parts = report.by(np.arange(300) // 50)
    assert list(parts) == [1, 2, 3, 4, 5]
    assert set(parts[5].predictions.split) == {4}


@pytest.mark.parametrize(
    "container",
    [list, pl.Series, pd.Series, pd.Categorical, lambda v: pd.array(v, "string")],
)
def test_missing_values_are_a_subgroup(report, container):
    parts = report.by(container([None if s == "west" else s for s in SITE.tolist()]))
    assert list(parts) == ["north", "south", None]
    assert parts[None].metrics == report.by(SITE)["west"].metrics
    assert parts.to_frame()["rows"].tolist() == [100, 100, 100]


def test_a_small_subgroup_makes_no_claim(report):
    parts = report.by(np.where(np.arange(300) < 12, "few", "many"))
    assert np.isnan(parts["few"].metrics["accuracy"].low)
    assert not parts["few"].meets(accuracy=0.0)
    assert not parts["few"].beats_baseline
    assert "No claim" in str(parts["few"])
    assert np.isnan(parts.difference("few", "many").p_value)
    groups = np.arange(300) // 30
    parts = evaluate(GaussianNB(), X, y, groups=groups, cv=5).by(groups < 3)
    assert np.isnan(parts[True].metrics["accuracy"].low)
    assert parts[False].metrics["accuracy"].low > 0


def test_a_subgroup_of_one_class_has_no_area(report):
    parts = report.by(y)
    assert np.isnan(parts[1].metrics["roc_auc"].value)
    expected = report.metrics["recall"].value
    assert parts[1].metrics["accuracy"].value == pytest.approx(expected)


def test_a_gap_in_accuracy_has_newcombes_interval():
    predicted = np.where(
        (SITE == "west") & (np.arange(300) % 2 == 0), 1 - y, RISK > 0.5
    )
    parts = evaluate_predictions(y, predicted).by(SITE)
    right = [np.sum((predicted == y)[site == SITE]) for site in ("north", "west")]
    ends = confint_proportions_2indep(right[0], 100, right[1], 100, method="newcomb")
    gap = parts.difference("north", "west")
    assert (gap.low, gap.high) == pytest.approx(ends)
    level = {"method": "newcomb", "alpha": gap.p_value}
    low, _ = confint_proportions_2indep(right[0], 100, right[1], 100, **level)
    assert low == pytest.approx(0, abs=1e-4)
    assert parts.difference("west", "north").high == pytest.approx(-gap.low)
    assert str(parts).endswith("than in west.")


def test_alike_subgroups_show_no_gap(report):
    assert "do not show a gap" in str(report.by(SITE))


def test_a_gap_is_wider_where_shared_groups_push_subgroups_apart():
    groups, side = np.arange(400) // 10, np.arange(400) % 2
    is_right = (groups % 2 == side) | (np.arange(400) % 10 < 2)
    truth = np.arange(400) // 2 % 2
    predicted = np.where(is_right, truth, 1 - truth)
    gap = (
        evaluate_predictions(truth, predicted, groups=groups).by(side).difference(0, 1)
    )
    # Each group's own gap is 0.8 or -0.8.
    assert gap.high > 1.96 * 0.8 / np.sqrt(40) * 0.95


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda report: report.by(SITE[:5]), "column has 5 entries"),
        (lambda report: report.by(X), "one value per row"),
        (lambda report: report.by(SITE).difference("north", "east"), "got 'east'"),
        (lambda report: report.by(SITE).difference("west", "west"), "twice"),
        (
            lambda _: evaluate_predictions(y, y_score=9 * RISK).calibration(),
            "calibration needs probabilities, but y_score holds",
        ),
        (lambda report: report.at_threshold(20), "from 0 to 1; got 20"),
        (lambda report: report.at_threshold(np.nan), "from 0 to 1; got nan"),
        (
            lambda _: evaluate(LinearSVC(), X, y, cv=2).at_threshold(0.5),
            "probabilities",
        ),
        (
            lambda _: evaluate(GaussianNB(), *blobs(9, 9, 9), cv=2).at_threshold(0.5),
            "needs two classes",
        ),
        (
            lambda _: evaluate_predictions([0, 1] * 600, [0] * 1200).by(range(1200)),
            "Cut it into bands",
        ),
    ],
)
def test_bad_input_gets_a_short_error(report, call, message):
    with pytest.raises(ValueError, match=message):
        call(report)


def test_a_column_from_before_a_shuffle_is_refused():
    frame = pd.DataFrame(X).sample(frac=1, random_state=0)
    report = evaluate(GaussianNB(), frame, y[frame.index], cv=2)
    with pytest.raises(ValueError, match=r"column.loc\[X.index\]"):
        report.by(pd.Series(SITE))


@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold_flags_probabilities_of_at_least_that(positive):
    risk = RISK.round(1)
    report = evaluate_predictions(
        y, y_score=risk, pos_label=positive, scoring="roc_auc"
    )
    found = report.at_threshold(0.2).metrics
    for name in ("accuracy", "precision", "recall", "f1"):
        expected = getattr(metrics, f"{name}_score")(y == positive, risk >= 0.2)
        assert found[name].value == pytest.approx(expected)
    assert found["roc_auc"] == report.metrics["roc_auc"]


@pytest.mark.parametrize("cv", [3, "prefit"])
def test_probabilities_are_kept_whatever_the_scoring(cv):
    model = LogisticRegression().fit(X, y)
    report = evaluate(model, X, y, cv=cv, scoring="accuracy")
    assert report.at_threshold(0).metrics["recall"].value == 1
    assert 0 < report.predictions.to_frame()["y_score"].mean() < 1


def test_the_usual_threshold_gives_the_report_itself(report):
    found = report.at_threshold(0.5).metrics
    assert {name: found[name] for name in report.metrics} == report.metrics


@pytest.mark.parametrize("positive", [0, 1])
def test_calibration_is_statsmodels_regression_on_the_log_odds(positive):
    found = evaluate_predictions(
        y, y_score=np.c_[1 - RISK, RISK], pos_label=positive
    ).calibration()
    risk, happened = (RISK if positive else 1 - RISK), (y == positive) * 1.0
    odds, ones = logit(risk), np.ones(300)
    slope = Logit(happened, np.c_[ones, odds]).fit(disp=0).params[1]
    (intercept,) = Logit(happened, ones, offset=odds).fit(disp=0).params
    expected = [slope, intercept, happened.sum() / risk.sum()]
    assert found.to_frame()["value"].tolist() == pytest.approx(expected, abs=1e-6)
    assert found["slope"].low < 1 < found["slope"].high
    assert "observed_over_expected" in str(found)


def test_nothing_is_fitted_again():
    report = evaluate(Counting(), X, y, cv=3)
    before = Counting.calls.total()
    report.at_threshold(0.2).by(SITE).difference("north", "west", "recall")
    assert Counting.calls.total() == before
