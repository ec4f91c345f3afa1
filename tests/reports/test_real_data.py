"""Jobs on public tables, each in one call."""

import numpy as np
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from sklearn_holdout import BayesClassifier, compare_estimators, evaluate, problems

from ..datasets import load_table


def _on_mixed_columns(model):
    prepare = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(prepare, model)


def test_loans_with_costs_mixed_types_and_missing_values():
    table = load_table("modeldata/credit_data")
    models = {
        "plain": _on_mixed_columns(LogisticRegression()),
        "wary": _on_mixed_columns(LogisticRegression(class_weight={"bad": 5})),
    }
    X, y = table.drop(columns="Status"), table["Status"]
    result = compare_estimators(models, X, y, costs={("bad", "good"): 5}, cv=5)
    assert result.tied_with_best == ["wary"]
    assert result.baseline.value == pytest.approx((y == "good").mean())
    assert result.evaluations["wary"].meets(cost=0.6)
    assert result.difference("wary", "plain", "accuracy").high < 0


def test_visits_of_one_patient_stay_together_and_widen_the_interval():
    table = load_table("survival/pbcseq")
    X, y = table[["age", "bili", "albumin", "protime"]], table["status"] == 2
    model = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis())
    by_patient, by_row = (
        evaluate(model, X, y, groups=groups).metrics["accuracy"]
        for groups in (table["id"], None)
    )
    assert by_patient.high - by_patient.low > 1.8 * (by_row.high - by_row.low)


def test_a_panel_ordered_by_city_is_tested_forward_in_time():
    table = load_table("ggplot2/txhousing").dropna(subset="sales")
    X, y = table[["city", "month", "listings"]], np.log(table["sales"])
    result = evaluate(_on_mixed_columns(Ridge()), X, y, times=table["date"])
    found = result.predictions
    assert (np.diff(table["date"].to_numpy()[found.row]) >= 0).all()
    assert result.meets(r2=0.8)


def test_a_small_table_that_is_sorted_by_class():
    table = load_table("boot/urine")
    model = make_pipeline(SimpleImputer(), GaussianNB())
    accuracy = evaluate(model, table.drop(columns="r"), table["r"]).metrics["accuracy"]
    assert 0.5 < accuracy.low < accuracy.value < accuracy.high < 0.9


def test_thousands_of_columns_and_classes_of_one_row():
    table = load_table("ISLR/NCI60")
    X, y = table.drop(columns="labs").to_numpy(), table["labs"]
    result = compare_estimators([KNeighborsClassifier(1), RidgeClassifier()], X, y)
    assert not result.failures
    nearest = result.evaluations["kneighborsclassifier"]
    assert nearest.metrics["accuracy"].low > result.baseline.value
    assert nearest.metrics["roc_auc_ovr"].value > 0.5
    assert nearest.per_class()["UNKNOWN"]["recall"].value == 0
    assert nearest.confusion_matrix.sum() == pytest.approx(64)


def test_films_with_several_genres():
    table = load_table("ggplot2movies/movies").iloc[::10]
    genres = ["Action", "Animation", "Comedy", "Drama", "Documentary", "Short"]
    X, model = table[["year", "length", "rating"]], MultiOutputClassifier(GaussianNB())
    result = evaluate(model, X, table[genres], cv=5)
    assert result.meets(roc_auc=0.65)
    assert result.per_class()[5]["recall"].low > 0.9


def test_the_bayes_rule_makes_80_errors_on_ripleys_test_set():
    table, problem = load_table("MASS/synth.te"), problems.ripley()
    result = compare_estimators(
        {"rule": BayesClassifier(problem)},
        table[["xs", "ys"]],
        table["yc"],
        cv="prefit",
        bayes=problem,
    )
    error = result.evaluations["rule"].metrics["error_rate"]
    assert error.value == pytest.approx(0.08)
    assert error.low < result.bayes_error.value < error.high
