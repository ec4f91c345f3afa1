"""Problems with a known Bayes error. Each function returns ``X`` and the posterior."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial import KDTree
from scipy.special import expit, softmax


def with_label_noise(labels, noise, n_classes=2):
    """The posterior if a share of the labels is changed to another class."""
    is_label = np.eye(n_classes)[labels.astype(int)]
    return is_label * (1 - noise) + (1 - is_label) * noise / (n_classes - 1)


def draw_labels(posterior, rng):
    """Draw a class for each row of probabilities."""
    uniforms = rng.uniform(size=(len(posterior), 1))
    return (posterior.cumsum(axis=1)[:, :-1] < uniforms).sum(axis=1)


def _binary(probability):
    return np.column_stack([1 - probability, probability])


def checkerboard(side, noise, n_rows, rng):
    X = rng.uniform(size=(n_rows, 2))
    return X, with_label_noise(np.floor(X * side).sum(axis=1) % 2, noise)


def bit_parity(n_columns, n_rows, rng):
    X = rng.randint(2, size=(n_rows, n_columns))
    return X, with_label_noise(X.sum(axis=1) % 2, 0.1)


def parity(n_columns, n_rows, rng):
    X = rng.uniform(-1, 1, size=(n_rows, n_columns))
    return X, with_label_noise((X > 0).sum(axis=1) % 2, 0.1)


def spiral(n_rows, rng):
    X = rng.uniform(-1, 1, size=(n_rows, 2))
    return X, with_label_noise(
        np.sin(np.arctan2(*X.T) + 5 * np.pi * np.hypot(*X.T)) > 0, 0.05
    )


def loans(n_rows, rng):
    """Categories, a skewed amount, a date, and an income that is often missing."""
    region, days = rng.randint(12, size=n_rows), rng.randint(1500, size=n_rows)
    amount, income = rng.normal(size=(2, n_rows))
    income[rng.uniform(size=n_rows) < 0.2] = np.nan
    X = pd.DataFrame(
        {
            "region": np.char.add("r", region.astype(str)),
            "amount": np.exp(8 + 1.5 * amount),
            "income": income,
            "day": np.datetime64("2020-01-06") + days,
            "id": np.char.add("c", np.arange(n_rows).astype(str)),
        }
    )
    odds = np.sin(region) + amount * (1 + region % 2) + 1.5 * (days % 7 >= 5)
    return X, _binary(expit(odds - np.nan_to_num(1.5 * income, nan=-1) - 1.5))


def _from_densities(densities, priors, n_rows, rng):
    sizes = rng.multinomial(n_rows, priors)
    parts = zip(densities, sizes, strict=True)
    X = rng.permutation(np.vstack([d.rvs(n, random_state=rng) for d, n in parts]))
    logs = np.column_stack([density.logpdf(X) for density in densities])
    return X, softmax(logs + np.log(priors), axis=1)


def student(n_rows, rng):
    """Four unequal classes with heavy tails, in five dimensions."""
    shape = 0.6 * np.eye(5) + 0.4
    classes = [stats.multivariate_t(2.2 * at, shape, df=3) for at in np.eye(5)[:4]]
    return _from_densities(classes, [0.5, 0.25, 0.15, 0.1], n_rows, rng)


def counts(n_rows, rng):
    """Three classes of twelve Poisson counts."""
    rates = np.exp(0.6 * np.sin(np.outer([1, 2, 3], np.arange(12))))
    X = rng.poisson(rates[rng.randint(3, size=n_rows)])
    return X, softmax(X @ np.log(rates).T - rates.sum(axis=1), axis=1)


def friedman(n_rows, rng):
    """Log-odds from Friedman's first regression function, on five of ten columns."""
    X = rng.uniform(size=(n_rows, 10))
    a, b, c, d, e = X.T[:5]
    value = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return X, _binary(expit(0.7 * (value - 14.4)))


def shells(n_rows, rng):
    """Nested shells in three of eight dimensions, turned away from the axes."""
    X = rng.normal(size=(n_rows, 8))
    posterior = _binary(expit(4 * np.sin(3 * np.linalg.norm(X[:, :3], axis=1))))
    return X @ stats.ortho_group.rvs(8, random_state=0), posterior


def cells(n_rows, rng):
    """Three classes dealt among 30 Voronoi cells of a cube."""
    X = rng.uniform(size=(n_rows, 3))
    centres = np.random.RandomState(0).uniform(size=(30, 3))
    return X, with_label_noise(KDTree(centres).query(X)[1] % 3, 0.15, n_classes=3)


def clusters(n_rows, rng):
    """Two classes dealt among 300 tight clusters in ten dimensions."""
    cluster = rng.randint(300, size=n_rows)
    centres = np.random.RandomState(1).normal(size=(300, 10))
    X = centres[cluster] + rng.normal(scale=0.3, size=(n_rows, 10))
    return X, with_label_noise(cluster % 2, 0.1)


def devices(n_rows, rng):
    """Three classes among 250 devices, unevenly used, each with 14 noisy settings."""
    fixed = np.random.RandomState(0)
    device = rng.choice(250, n_rows, p=fixed.dirichlet(np.full(250, 3)))
    settings = fixed.exponential(size=(250, 14))[device]
    X = settings + rng.uniform(-0.2, 0.2, size=settings.shape)
    return X, with_label_noise(device % 3, 0.2, n_classes=3)


def rare(n_rows, rng):
    """About one row in twelve is positive, mostly where two columns are both high."""
    X = rng.normal(size=(n_rows, 15))
    return X, _binary(expit(5 * X[:, :2].min(axis=1) + X[:, 2] - 3.5))


def survey(n_rows, rng):
    """Four classes, and fifteen answers from 1 to 5 of which a tenth are missing."""
    tables = np.random.RandomState(0).dirichlet(np.full(5, 4), size=(4, 15))
    cuts = tables.cumsum(axis=2)[rng.randint(4, size=n_rows), :, :-1]
    answers = (cuts < rng.uniform(size=(n_rows, 15, 1))).sum(axis=2)
    is_given = rng.uniform(size=answers.shape) > 0.1
    logs = (np.log(tables)[:, np.arange(15), answers] * is_given).sum(axis=2)
    return np.where(is_given, answers + 1, np.nan), softmax(logs.T, axis=1)


def network(n_rows, rng):
    """Three classes from a random network with one hidden layer, on ten columns."""
    fixed, X = np.random.RandomState(0), rng.normal(size=(n_rows, 10))
    hidden = np.tanh(X @ fixed.normal(scale=0.5, size=(10, 12)))
    return X, softmax(hidden @ fixed.normal(scale=1.5, size=(12, 3)), axis=1)


def policy(n_rows, rng):
    """Nested thresholds on four of twelve skewed columns."""
    X = rng.exponential(size=(n_rows, 12))
    a, b, c, d = X.T[:4]
    low, high = np.where(b > 1, 0.85, 0.05), np.where(c * d > 0.3, 0.3, 0.95)
    return X, _binary(np.where(a < 0.8, low, high))


def ripples(n_rows, rng):
    """Smooth rings in two of six columns."""
    X = rng.uniform(-1, 1, size=(n_rows, 6))
    return X, _binary(expit(4 * np.cos(14 * np.hypot(X[:, 0], X[:, 1]))))


def sensors(n_rows, rng):
    """Forty noisy readings of two hidden factors, which act by their product."""
    loadings = np.random.RandomState(0).normal(size=(2, 40))
    factors, noise = rng.normal(size=(n_rows, 2)), rng.normal(size=(n_rows, 40))
    X = factors @ loadings + noise
    a, b = np.linalg.pinv(loadings).T @ X.T
    return X, _binary(expit(4 * a * b + a))
