"""Folds long enough to be summed and sorted as slices."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import cross_validate


@pytest.mark.parametrize("n_classes", [2, 3])
def test_scores_are_scikit_learns(n_classes):
    X, y = make_classification(
        4000, n_informative=4, n_classes=n_classes, random_state=0
    )
    model = DecisionTreeClassifier(max_depth=3, random_state=0)
    names = ["accuracy", "neg_log_loss", "roc_auc_ovr" if n_classes > 2 else "roc_auc"]
    ours, theirs = (
        run(model, X, y, cv=3, scoring=names)
        for run in (cross_validate, model_selection.cross_validate)
    )
    for name in names:
        np.testing.assert_allclose(ours[f"test_{name}"], theirs[f"test_{name}"], 1e-12)
