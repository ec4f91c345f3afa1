import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sklearn_holdout._bayes.quadratic_form import (
    polygon_probability,
    sign_probabilities,
)


@given(st.integers(1, 40), st.floats(0, 3), st.floats(0.05, 6))
def test_equal_squares_give_the_noncentral_chi_square(size, shift, ratio):
    centrality = size * shift**2
    cut = ratio * (size + centrality)
    found = sign_probabilities(
        np.ones(size), np.full(size, 2 * shift), centrality - cut
    )
    law = stats.ncx2(size, centrality) if centrality > 1e-20 else stats.chi2(size)
    assert found == pytest.approx([law.cdf(cut), law.sf(cut)], rel=1e-8, abs=1e-60)


@given(st.integers(1, 6), st.integers(1, 6), st.floats(-6, 6))
def test_squares_of_both_signs_give_the_f_distribution(above, below, log_cut):
    squares = np.repeat([1 / above, -np.exp(log_cut) / below], [above, below])
    found = sign_probabilities(squares, np.zeros(above + below), 0.0)
    expected = stats.f.sf(np.exp(log_cut), above, below)
    assert found[1] == pytest.approx(expected, abs=1e-12)


def test_a_form_that_keeps_its_sign_is_certain():
    assert sign_probabilities(np.ones(2), np.ones(2), 1.0).tolist() == [0, 1]
    assert sign_probabilities(np.zeros(2), np.zeros(2), 0.0).tolist() == [1, 0]


@given(st.floats(0.05, 3.1))
def test_a_wedge_at_the_origin_holds_its_share_of_the_circle(angle):
    normals = np.array([[1, 0, 0], [np.cos(angle), 0, np.sin(angle)]])
    found = polygon_probability(normals, np.zeros(2))
    assert found == pytest.approx((np.pi - angle) / (2 * np.pi), abs=1e-12)


@given(st.tuples(*[st.sampled_from([-2.1, -0.4, 0.0, 0.3, 1.0, 3.0])] * 4))
def test_a_rectangle_is_a_product(bounds):
    normals = np.array([[1.0, 1], [-1, -1], [1, -1], [-1, 1]]) / np.sqrt(2)
    found = polygon_probability(normals, np.array(bounds))
    sides = (stats.norm.cdf(bounds).reshape(2, 2).sum(axis=1) - 1).clip(0)
    is_flat = bounds[0] == -bounds[1] or bounds[2] == -bounds[3]
    assert found == (None if is_flat else pytest.approx(sides.prod(), abs=1e-12))


def test_three_dimensions_are_declined():
    assert polygon_probability(np.eye(3), np.ones(3)) is None
