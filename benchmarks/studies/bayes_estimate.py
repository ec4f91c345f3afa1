"""How near ``estimate_bayes_error`` and two classic bounds come to the truth."""

import zlib
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from sklearn_holdout import estimate_bayes_error, problems

from . import _bayes_samples as samples

N_ROWS = 2_000
N_SEEDS = 4
NAMED = {
    "twonorm": problems.twonorm,
    "threenorm": problems.threenorm,
    "ringnorm": problems.ringnorm,
    "waveform": problems.waveform,
    "led": problems.led,
    "ripley": problems.ripley,
    **{name: partial(problems.fukunaga, name) for name in ("I-I", "I-4I", "I-Lambda")},
}
RUGGED = {
    "checkerboard 4 x 4": partial(samples.checkerboard, 4, 0.1),
    "checkerboard 8 x 8": partial(samples.checkerboard, 8, 0.1),
    "checkerboard 6 x 6, clean": partial(samples.checkerboard, 6, 0),
    "parity of 3": partial(samples.parity, 3),
    "parity of 5": partial(samples.parity, 5),
    "parity of 8 bits": partial(samples.bit_parity, 8),
    "spiral": samples.spiral,
}
OTHERS = {
    sampler.__name__: sampler
    for sampler in (
        samples.loans,
        samples.friedman,
        samples.shells,
        samples.cells,
        samples.clusters,
    )
}
# The method was not tuned on these. Doing so would void their row.
UNSEEN = {
    "student": samples.student,
    "counts": samples.counts,
    "rare": samples.rare,
    "survey": samples.survey,
    "network": samples.network,
    "policy": samples.policy,
    "ripples": samples.ripples,
    "sensors": samples.sensors,
    "devices": samples.devices,
}


def lower_bounds(X, y, rng):
    """Return the Cover-Hart and spanning-tree (Henze-Penrose) lower bounds."""
    X = pd.get_dummies(pd.DataFrame(X).drop(columns="id", errors="ignore"))
    X = X.apply(pd.to_numeric).astype(float)
    X = StandardScaler().fit_transform(X.fillna(X.mean()))
    X += rng.normal(scale=1e-6, size=X.shape)  # breaks ties at random
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    mixed_pairs = np.mean(y[distances.argmin(axis=1)] != y)
    mixed_edges = np.mean(y[spanning_tree(distances)][1:] != y[1:])
    most = 1 - 1 / len(np.unique(y))
    rates = np.minimum([mixed_pairs, mixed_edges], most)
    return most * (1 - np.sqrt(1 - rates / most))


def spanning_tree(distances):
    """Return each row's parent by Prim's method, which suits a complete graph."""
    parents = np.zeros(len(distances), dtype=int)
    gaps, outside = distances[0].copy(), np.arange(len(distances)) > 0
    while outside.any():
        row = np.where(outside, gaps, np.inf).argmin()
        outside[row] = False
        nearer = outside & (distances[row] < gaps)
        gaps[nearer], parents[nearer] = distances[row, nearer], row
    return parents


def named_cases(n_rows, n_noise=0):
    def draw(problem, rng):
        X, y = problem.sample(n_rows, random_state=rng)
        if n_noise:
            X = np.column_stack([X, rng.normal(size=(n_rows, n_noise))])
            X *= 10 ** rng.uniform(-2, 2, X.shape[1])
        return X, y, None

    for name, build in NAMED.items():
        yield name, float(build().bayes_error()), partial(draw, build())


def posterior_cases(samplers):
    def draw(sampler, rng):
        X, posterior = sampler(N_ROWS, rng)
        return X, samples.draw_labels(posterior, rng), None

    for name, sampler in samplers.items():
        posterior = sampler(500_000, np.random.RandomState(0))[1]
        yield name, 1 - posterior.max(axis=1).mean(), partial(draw, sampler)


def grouped_cases():
    """200 independent rows, each measured ten times with a trace of noise."""

    def draw(draw_once, rng):
        X, y, _ = draw_once(rng)
        groups = np.arange(N_ROWS) % len(y)
        noise = rng.normal(scale=1e-3, size=(N_ROWS, X.shape[1]))
        return X[groups] + noise, y[groups], groups

    for name, truth, draw_once in named_cases(N_ROWS // 10):
        if name in ("ripley", "I-I", "I-4I"):
            yield name, truth, partial(draw, draw_once)


def measure(title, name, truth, draw, seed):
    """Return three errors in points, and whether each end of the interval held."""
    rng = np.random.RandomState([zlib.crc32(f"{title}: {name}".encode()), seed])
    X, y, groups = draw(rng)
    bound = estimate_bayes_error(X, y, groups=groups, random_state=seed)
    errors = np.array([bound.value, *lower_bounds(X, y, rng)]) - truth
    return [*100 * abs(errors), truth <= bound.high, bound.low <= truth]


def show(label, rows):
    errors = "".join(f"{error:>12.2f}" for error in rows[:, :3].mean(axis=0))
    held = "".join(f"{f'{count:.0f}/{len(rows)}':>10}" for count in rows[:, 3:].sum(0))
    print(f"{label:<30}{errors}{held}", flush=True)


def families():
    return {
        "named": named_cases(N_ROWS),
        "named, noise and scales": named_cases(N_ROWS, n_noise=20),
        "rugged": posterior_cases(RUGGED),
        "others": posterior_cases(OTHERS),
        "unseen": posterior_cases(UNSEEN),
        "named, 200 rows": named_cases(200),
        "200 groups of 10": grouped_cases(),
    }


def main():
    print("Mean absolute error in points, and runs in which each end held")
    print(f"{'ours':>42}{'Cover-Hart':>12}{'tree':>12}{'high':>10}{'low':>10}")
    for title, cases in families().items():
        results = []
        for name, truth, draw in cases:
            runs = [measure(title, name, truth, draw, s) for s in range(N_SEEDS)]
            results.append(np.array(runs))
            show(f"  {name} ({truth:.1%})", results[-1])
        show(title, np.vstack(results))
