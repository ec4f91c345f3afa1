"""How often the intervals of a known problem hold the true value."""

from types import SimpleNamespace

import numpy as np
from scipy import integrate, stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from sklearn_holdout import BayesProblem, problems
from sklearn_holdout._bayes.true_error import TrueErrors
from sklearn_holdout.problems import Independent

N_SEEDS = 200
N_POINTS = 2**14
normal, tail = stats.multivariate_normal, stats.norm.sf


def hidden(densities):
    """The same problem, with no exact route, no Sobol points and no known moments."""
    return BayesProblem(
        [SimpleNamespace(rvs=d.rvs, logpdf=d.logpdf) for d in densities]
    )


def shifted(gap):
    """Two unit normals, with an idle column that closes the exact routes."""
    return BayesProblem(
        [Independent([stats.norm(k), stats.uniform()]) for k in (0, gap)]
    )


def bayes_errors():
    """Yield a name, the true value, and a function from a seed to an estimate."""
    pair = [normal([0, 0]), normal([2, 0], 2)]
    three = [
        normal([0, 0]),
        normal([2, 0], [[2, 0.8], [0.8, 1]]),
        normal([1, 2], [[0.5, -0.3], [-0.3, 1.5]]),
    ]
    for name, problem, truth, tol in [
        ("threenorm", problems.threenorm(), 0.10463315560799663, 1e-4),
        ("waveform", problems.waveform(), 0.1329331837232253, 1e-4),
        ("ripley", problems.ripley(), 0.08932654971860467, 1e-4),
        (
            "three normals",
            BayesProblem(three, priors=[0.5, 0.3, 0.2]),
            0.2220097766,
            1e-4,
        ),
        ("rare errors", shifted(8), tail(4), 1e-4),
        (
            "only rvs and logpdf",
            hidden(pair),
            BayesProblem(pair).bayes_error().value,
            1e-3,
        ),
    ]:
        yield (
            f"bayes_error, {name}",
            truth,
            lambda seed, p=problem, tol=tol: p.bayes_error(tol=tol, random_state=seed),
        )


def model_errors():
    problem = shifted(2)
    pair = [normal(np.zeros(6)), normal(np.full(6, 0.5), 1.5)]
    unknown = hidden(pair)

    def losses(seed, *models, on=problem, asymptotic=False):
        return TrueErrors(
            on, models, asymptotic=asymptotic, random_state=seed, n_samples=N_POINTS
        )

    def cut(at):
        return lambda X: (X[:, 0] > at).astype(int)

    def error_of_cut(at):
        return (tail(at) + tail(2 - at)) / 2

    yield "error, a poor rule", error_of_cut(2), lambda s: losses(s, cut(2)).error(0)
    yield (
        "error, a nearly best rule",
        error_of_cut(1.02),
        lambda s: losses(s, cut(1.02)).error(0),
    )
    in_20 = problems.twonorm()
    yield (
        "error, one column of twonorm",
        tail(2 / 20**0.5),
        lambda s: losses(s, lambda X: (X[:, 0] < 0).astype(int), on=in_20).error(0),
    )
    yield (
        "excess",
        error_of_cut(1.3) - tail(1),
        lambda s: losses(s, cut(1.3)).excess(0),
    )
    yield (
        "difference of two equally good rules",
        0.0,
        lambda s: losses(s, cut(0.7), cut(1.3)).difference(0, 1),
    )
    densities = stats.norm().pdf, stats.norm(2).pdf
    nearest = integrate.quad(lambda x: 1 / sum(1 / f(x) for f in densities), -12, 14)
    yield (
        "asymptotic_error, one neighbour",
        nearest[0],
        lambda s: losses(s, KNeighborsClassifier(1), asymptotic=True).error(0),
    )
    quadratic = QuadraticDiscriminantAnalysis()
    yield (
        "asymptotic_error, sampled moments",
        BayesProblem(pair).bayes_error().value,
        lambda s: losses(s, quadratic, on=unknown, asymptotic=True).error(0),
    )


def main():
    print(f"{'95% interval of':<42}{'held':>9}{'half-width':>12}{'worst miss':>12}")
    for name, truth, estimate in (*bayes_errors(), *model_errors()):
        n_seeds = N_SEEDS // 5 if "moments" in name else N_SEEDS
        found = [estimate(seed) for seed in range(n_seeds)]
        held = sum(each.low <= truth <= each.high for each in found)
        width = np.mean([each.high - each.low for each in found]) / 2
        worst = max(abs(each.value - truth) for each in found)
        print(
            f"{name:<42}{f'{held}/{n_seeds}':>9}{width:>12.1e}{worst:>12.1e}",
            flush=True,
        )
