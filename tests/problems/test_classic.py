import numpy as np
import pytest
from scipy import integrate, stats

from sklearn_holdout import BayesClassifier, problems

from ..datasets import load_table

EXACT = [
    (problems.fukunaga("I-I"), 0.10027256795444209),
    (problems.fukunaga("I-4I"), 0.09001327148975377),
    (problems.fukunaga("I-Lambda"), 0.018006300657038683),
    (problems.twonorm(), 0.02275013194817921),
    (problems.ringnorm(), 0.014965409065597455),
    (problems.led(), 0.25997752),
]
INTEGRATED = [
    (problems.threenorm(), 0.10463315560799663),
    (problems.waveform(), 0.1329331837232253),
    (problems.ripley(), 0.08932654971860467),
]


@pytest.mark.parametrize(("problem", "truth"), EXACT)
def test_exact_bayes_errors_match_the_reference(problem, truth):
    estimate = problem.bayes_error()
    assert estimate.method.startswith("exact")
    assert estimate.low == estimate.high == pytest.approx(truth, abs=1e-12)


@pytest.mark.parametrize(("problem", "truth"), INTEGRATED)
@pytest.mark.parametrize("tol", [1e-4, 2e-5])
def test_integrated_bayes_errors_are_within_tol(problem, truth, tol):
    estimate = problem.bayes_error(tol=tol)
    assert not estimate.method.startswith("exact")
    assert estimate.value == pytest.approx(truth, abs=tol)
    assert 0 < estimate.high - estimate.low < 2 * tol


@pytest.mark.parametrize(("problem", "truth"), EXACT + INTEGRATED)
def test_the_bayes_rule_errs_on_samples_at_the_bayes_rate(problem, truth):
    X, y = problem.sample(40_000, random_state=0)
    n_wrong = (BayesClassifier(problem).predict(X) != y).sum()
    assert stats.binomtest(n_wrong, len(y), truth).pvalue > 1e-4
    assert problem.classes.tolist() == list(range(len(problem.classes)))


def test_the_waveform_posterior_integrates_over_the_blend():
    first = np.array([0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1] + [0] * 9)
    second, third = np.roll(first, 8), np.roll(first, 4)
    X, _ = problems.waveform().sample(5, random_state=0)

    def densities(u):
        pairs = [(first, second), (first, third), (second, third)]
        blends = np.array([u * a + (1 - u) * b for a, b in pairs])
        return stats.norm.pdf(X[:, None], blends).prod(axis=2)

    joint = integrate.quad_vec(densities, 0, 1, epsrel=1e-12, epsabs=0)[0]
    expected = joint / joint.sum(axis=1, keepdims=True)
    assert problems.waveform().posterior(X) == pytest.approx(expected, abs=1e-9)


def test_an_unknown_fukunaga_problem_lists_the_known_ones():
    with pytest.raises(ValueError, match="'I-I', 'I-4I', 'I-Lambda'"):
        problems.fukunaga("I")


def test_the_bayes_rule_makes_80_errors_on_ripleys_published_test_set():
    table = load_table("MASS/synth.te")
    labels = BayesClassifier(problems.ripley()).predict(table[["xs", "ys"]])
    assert (labels != table["yc"]).sum() == 80
