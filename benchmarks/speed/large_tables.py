"""The default design on a large table, against the five folds that people would run."""

from sklearn import model_selection
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier

from sklearn_holdout import StratifiedKFold, evaluate

from ..harness import Case, Race
from .selection import assert_close


def boosted():
    X, y = make_classification(200_000, n_informative=10, random_state=0)
    model = HistGradientBoostingClassifier(random_state=0)
    cv = StratifiedKFold(shuffle=True, random_state=0)
    return Race(
        lambda: evaluate(model, X, y, progress=False).fold_scores["accuracy"],
        lambda: model_selection.cross_validate(model, X, y, cv=cv)["test_score"],
        assert_close,
    )


def cases():
    yield Case("evaluate, boosting, 200,000 rows (5 folds)", 1 / 1.1, boosted)
