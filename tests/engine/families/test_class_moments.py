"""The classifiers that are made of their classes' counts, means and spreads."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Linear
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Quadratic
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid

from ..parity import SPLITTERS, assert_parity, make_data, scaled, share_refitted


@pytest.mark.parametrize("model", [Linear, Quadratic, GaussianNB, NearestCentroid])
@pytest.mark.parametrize("cv", ["leave-one-out", "k-fold"])
def test_plain_data_take_the_shortcut(model, cv):
    X, y = make_data("plain", 3, 30, 3)
    methods = ("predict", "predict_proba")
    results = assert_parity([model(), scaled(model())], X, y, SPLITTERS[cv], methods)
    assert not np.any([share_refitted(result) for result in results])
