"""Imputers, scalers and encoders follow from each fold's statistics."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import clone, model_selection
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsRegressor, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from sklearn_holdout import cross_val_predict, cross_val_score
from sklearn_holdout._engine import (
    Candidate,
    CrossValidation,
    predict_held_out,
)
from sklearn_holdout._engine.plan import plan_chains
from sklearn_holdout._engine.read_steps import read_steps
from sklearn_holdout._engine.split_data import make_split_data
from sklearn_holdout._shortcuts.base import NotCovered
from sklearn_holdout._shortcuts.logistic.leave_one_out import FullFit
from sklearn_holdout._shortcuts.logistic.objective import DesignMatrix
from sklearn_holdout._splitters.splits import draw_splits

from .parity import SPLITTERS, assert_parity, make_data, share_refitted
from .tables import LEAVING, NUMBERS, TEXTS, draw_steps, make_table, usual_steps

LOO, K_FOLD = SPLITTERS["leave-one-out"], SPLITTERS["k-fold"]
DECISIONS = ("predict", "decision_function")


def numbers_with_gaps(n_classes, n_rows):
    table, y = make_table(n_classes, n_rows)
    return table[NUMBERS].to_numpy(), y


@pytest.mark.parametrize("leaving", LEAVING)
def test_what_leaves_with_a_row_is_gone_from_its_fold(leaving):
    table, y = make_table(0, 12, leaving)
    steps = usual_steps(scaler=MinMaxScaler())
    steps.transformers[0][1][0].set_params(add_indicator=True)
    (result,) = assert_parity(make_pipeline(steps, Ridge()), table, y, LOO)
    # A real fit warns of a column without values.
    warns = "whole" in leaving or leaving == "all spread"
    assert share_refitted(result) <= (1 if warns else 0)


@pytest.mark.parametrize("leaving", ["a category", "the first category"])
@pytest.mark.parametrize("encoding", [{"handle_unknown": "error"}, {"drop": "first"}])
def test_a_new_category_that_fails_or_warns_is_left_to_a_real_fit(leaving, encoding):
    model = make_pipeline(usual_steps(**encoding), Ridge())
    (result,) = assert_parity(model, *make_table(0, 20, leaving), K_FOLD)
    assert share_refitted(result) == 1 / 4


@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent", "constant"])
@pytest.mark.parametrize(
    ("model", "n_classes", "n_rows"),
    [
        (RidgeClassifier(3), 3, 15),
        (Ridge(fit_intercept=False), 0, 14),
        (LinearDiscriminantAnalysis(), 3, 18),
    ],
)
def test_leave_one_out_follows_each_folds_fills(strategy, model, n_classes, n_rows):
    scaler = StandardScaler(with_mean=bool(n_classes))
    model = make_pipeline(SimpleImputer(strategy=strategy), scaler, model)
    methods = DECISIONS if n_classes else ("predict",)
    (result,) = assert_parity(
        model, *numbers_with_gaps(n_classes, n_rows), LOO, methods
    )
    assert result.outcomes == {}


def test_weights_reach_the_model_and_not_the_imputer():
    X, y = numbers_with_gaps(0, 15)
    params = {"ridge__sample_weight": np.random.default_rng(0).exponential(size=15)}
    model = make_pipeline(SimpleImputer(), StandardScaler(), Ridge(3))
    (result,) = assert_parity(model, X, y, LOO, fit_params=params)
    assert result.outcomes == {}


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("strategy", ["mean", "median"])
def test_logistic_reaches_the_optimum_of_each_folds_fills(n_classes, strategy):
    X, y = numbers_with_gaps(n_classes, 60)
    model = LogisticRegression(tol=1e-7)
    model = make_pipeline(SimpleImputer(strategy=strategy), MinMaxScaler(), model)
    cv = CrossValidation(X, y, draw_splits(LOO, X, y), allow_near_optimum=True)
    (result,) = predict_held_out(cv, [Candidate(model, (("decision_function",),))])
    assert share_refitted(result) < 0.2
    for row in range(0, 60, 4):
        fitted = clone(model).fit(np.delete(X, row, axis=0), np.delete(y, row))
        np.testing.assert_allclose(
            result.outcome(row).responses["decision_function"],
            fitted.decision_function(X[[row]]),
            atol=5e-4,
        )


@pytest.mark.parametrize("cv", [LOO, K_FOLD])
@pytest.mark.parametrize(
    "model",
    [
        RidgeClassifier(),
        LinearDiscriminantAnalysis("lsqr", shrinkage=0.3),
        QuadraticDiscriminantAnalysis(reg_param=0.2),
        GaussianNB(var_smoothing=0.1),
        BernoulliNB(binarize=0.4),
        NearestCentroid(shrink_threshold=0.1),
        KNeighborsRegressor(3, weights="distance"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_each_column_may_have_its_own_scaler(model, cv):
    X, y = make_data("plain", 2, 16, 4)
    scalers = MinMaxScaler((-1, 2)), MaxAbsScaler(), StandardScaler()
    steps = make_column_transformer(
        *((scaler, [j]) for j, scaler in enumerate(scalers)), remainder="passthrough"
    )
    names = ("predict", "decision_function", "predict_proba")
    methods = [name for name in names if hasattr(model, name)][: 2 if cv is LOO else 3]
    (result,) = assert_parity(make_pipeline(steps, model), X, y, cv, methods)
    assert share_refitted(result) <= (0 if cv is LOO else 0.75)


@pytest.mark.parametrize(
    ("model", "steps", "methods"),
    [
        (LogisticRegression(), usual_steps(), ("predict",)),
        (LinearDiscriminantAnalysis(), usual_steps("median"), DECISIONS),
        (KNeighborsRegressor(), usual_steps(scaler=MinMaxScaler()), ("predict",)),
        (
            MultinomialNB(),
            make_column_transformer((OneHotEncoder(), TEXTS), sparse_threshold=1),
            ("predict",),
        ),
    ],
)
def test_k_fold_takes_the_shortcut_on_a_mixed_table(model, steps, methods):
    model = make_pipeline(steps, model)
    (result,) = assert_parity(model, *make_table(2, 60), K_FOLD, methods)
    assert share_refitted(result) == 0


def test_sparse_output_is_left_to_models_that_treat_it_otherwise():
    steps = usual_steps().set_params(sparse_threshold=0.9)
    models = [
        make_pipeline(steps, m) for m in (RidgeClassifier(), LogisticRegression())
    ]
    results = assert_parity(models, *make_table(2, 60), K_FOLD)
    assert [share_refitted(result) for result in results] == [1, 0]


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table.astype({"colour": "category", "count": "Int64"}),
        lambda table: table.set_index(table.index[::-1]),
        lambda table: (
            pl.DataFrame({name: table[name].tolist() for name in NUMBERS})
            .with_columns(
                pl.Series(name, table[name].fillna("?").tolist()) for name in TEXTS
            )
            .with_columns(pl.col("colour").replace("?", None))
        ),
    ],
    ids=["other types", "index", "polars"],
)
def test_other_containers_take_the_shortcut(convert):
    table, y = make_table(0)
    model = make_pipeline(usual_steps("median"), Ridge())
    (result,) = assert_parity(model, convert(table), y, K_FOLD)
    assert share_refitted(result) == 0


@pytest.mark.parametrize(
    "steps",
    [
        [PolynomialFeatures()],
        [Normalizer(copy=False), MinMaxScaler(), StandardScaler()],
        [ColumnTransformer([("some", "passthrough", slice(1, 3))])],
    ],
)
def test_steps_that_learn_nothing_are_applied_once(steps):
    X, y = make_data("plain", 0, 20)
    (result,) = assert_parity(make_pipeline(*steps, Ridge()), X, y, LOO)
    assert result.outcomes == {}
    np.testing.assert_array_equal(X, make_data("plain", 0, 20)[0])


@pytest.mark.parametrize(
    "steps",
    [
        [FunctionTransformer(lambda X: X - X.mean(axis=0))],
        [MinMaxScaler(clip=True)],
        [StandardScaler(), MaxAbsScaler()],
        [StandardScaler(), PolynomialFeatures()],
        [FunctionTransformer(pd.DataFrame)],
    ],
)
def test_other_steps_are_fitted_and_their_rows_shared(steps):
    X, y = make_data("plain", 0)
    models = [make_pipeline(*steps, Ridge(alpha)) for alpha in (0.1, 1, 10)]
    results = assert_parity(models, X, y, K_FOLD)
    assert [result.engine for result in results] == ["shortcut: least squares"] * 3
    assert share_refitted(assert_parity(models[0], X, y, K_FOLD)[0]) == 1


@pytest.mark.parametrize("seed", range(12))
def test_random_steps_match_refitting(seed):
    rng = np.random.default_rng(seed)
    table, y = make_table(2, 24, rng.choice(list(LEAVING)), seed)
    model = [RidgeClassifier(), LinearDiscriminantAnalysis(), GaussianNB()][seed % 3]
    assert_parity(make_pipeline(*draw_steps(rng), model), table, y, K_FOLD)


def test_only_a_column_of_two_categories_loses_one_if_binary():
    model = make_pipeline(usual_steps(drop="if_binary"), Ridge())
    (result,) = assert_parity(model, *make_table(0), K_FOLD)
    assert share_refitted(result) == 0


def test_a_scaler_that_may_meet_sparse_rows_is_really_fitted():
    """It fails on those, and only the folds that train on the last row have them."""
    table = pd.DataFrame({"kind": [*"ab" * 9, "a", "c"]})
    encoder = OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer((encoder, ["kind"]), sparse_threshold=0.4)
    model = make_pipeline(columns, StandardScaler(), LogisticRegression())
    splits = list(model_selection.KFold(5).split(table))[::-1]
    y = np.arange(20) % 5 < 2
    (result,) = assert_parity(model, table, y, model_selection.check_cv(splits))
    assert result.failure


def test_a_fill_from_all_rows_is_no_extreme_of_a_fold():
    """With the outlier, the mean lies beyond every other value."""
    X, y = numbers_with_gaps(0, 12)
    X[3, 0] = 60
    model = make_pipeline(SimpleImputer(), MinMaxScaler(), Ridge())
    (result,) = assert_parity(model, X, y, LOO)
    assert result.outcomes == {}


def test_replayed_logistic_fits_get_each_folds_fills():
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    X, y = numbers_with_gaps(2, 14)
    (result,) = assert_parity(model, X, y, LOO, DECISIONS, allow_near_optimum=True)
    assert result.outcomes == {}


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_first_newton_step_has_the_gradient_of_the_folds_fills(n_classes):
    """Most labels are decided after that step, which nothing else corrects."""
    X, y = numbers_with_gaps(n_classes, 60)
    model = LogisticRegression(max_iter=1000)
    cv = CrossValidation(X, y, draw_splits(LOO, X, y))
    candidate = Candidate(make_pipeline(SimpleImputer(), model), (("predict",),))
    (chain,) = plan_chains([candidate], save_work=True)
    columns, _ = read_steps(chain.steps[:-1], X).leave_one_out()
    data = make_split_data(cv, chain, columns, cv.splits, slice(None))
    fits = FullFit(model, DesignMatrix.of(model, data, None), data)._start(
        np.arange(60)
    )
    assert len(fits.rows) > 30
    for row, start, ours in zip(
        fits.rows, fits.coefficients, fits.gradients, strict=True
    ):
        design = DesignMatrix.of(model, data, row)
        _, gradient = design.loss_and_gradient(start, design.penalty(model))
        np.testing.assert_allclose(ours, gradient, atol=1e-9)


def test_a_gap_that_is_filled_with_an_extreme_takes_none_away():
    """Where all values differ, the most frequent is the lowest."""
    model = make_pipeline(
        SimpleImputer(strategy="most_frequent"), MinMaxScaler(), Ridge()
    )
    (result,) = assert_parity(model, *numbers_with_gaps(0, 12), LOO)
    assert result.outcomes == {}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
@pytest.mark.parametrize(
    "make_frame",
    [
        lambda codes: pd.DataFrame({"a": pd.Categorical(codes), "b": range(20)}),
        lambda codes: pl.DataFrame({"a": codes, "b": range(20)}),
    ],
    ids=["pandas categories", "polars"],
)
def test_gaps_among_whole_numbers_are_left_to_a_real_imputer(make_frame, strategy):
    rng = np.random.RandomState(0)
    codes, y = rng.randint(1, 4, 20).tolist(), rng.randn(20)
    codes[0] = codes[19] = None
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    model = make_pipeline(SimpleImputer(strategy=strategy), encoder, Ridge())
    how = {"cv": model_selection.KFold(4), "scoring": "neg_mean_squared_error"}
    X = make_frame(codes)
    expected = model_selection.cross_val_score(model, X, y, **how)
    np.testing.assert_allclose(cross_val_score(model, X, y, **how), expected)
    # The check against one real fit notices only if a gap shows in its predictions.
    (chain,) = plan_chains([Candidate(model)], True)
    with pytest.raises(NotCovered, match="gaps decide the type"):
        read_steps(chain.steps[:-1], X)


@pytest.mark.filterwarnings("ignore")
def test_a_variance_that_overflows_is_left_to_a_real_scaler():
    rng = np.random.RandomState(0)
    X = rng.randn(20, 3)
    y = X[:, 0] + rng.randn(20) > 0
    X[7, 1], X[0, 2] = np.nan, 1e160
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    cv = model_selection.KFold(4)
    np.testing.assert_array_equal(
        cross_val_predict(model, X, y, cv=cv),
        model_selection.cross_val_predict(model, X, y, cv=cv),
    )
