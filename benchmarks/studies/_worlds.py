"""Problems with a known truth, and the true metrics of a fitted model.

The columns come in blocks that, given the target, are independent and alike.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

COSTS = np.array([[0.0, 1.0], [5.0, 0.0]])


@dataclass(frozen=True)
class World:
    """``priors`` is None for regression. Groups and times share half the variance."""

    priors: tuple | None = (0.5, 0.5)
    separation: float = 2.0
    width: int = 5
    # Each block's signal, as a share of ``separation``.
    strengths: tuple = (1.0, 1.0)
    weighted: bool = False
    heavy_tails: bool = False
    n_groups: int = 0
    # The correlation between successive rows of the shared half.
    memory: float = 0.0

    def sample(self, n_rows, rng, independent=False):
        """Return X, y, and keywords for groups, times and weights."""
        keywords = {}
        if self.n_groups and not independent:
            shares = rng.dirichlet(np.full(self.n_groups, 3.0))
            extra = rng.choice(self.n_groups, n_rows - self.n_groups, p=shares)
            keywords["groups"] = np.r_[np.arange(self.n_groups), extra]
        if self.memory and not independent:
            keywords["times"] = np.arange(n_rows)
        n_columns = self.width * len(self.strengths)
        noise = self._noise((n_rows, n_columns + 1), rng, **keywords)
        X, latent = noise[:, 1:], noise[:, 0]
        if self.heavy_tails:
            X = X * np.sqrt(6 / rng.chisquare(8, (n_rows, 1)))
        if self.priors is None:
            y = latent
            signal = np.outer(y, self._directions()[0]) / 2
        else:
            y = np.searchsorted(ndtri(np.cumsum(self.priors)[:-1]), latent)
            signal = self._directions()[y]
        X += self.separation * np.hstack([signal * each for each in self.strengths])
        if self.heavy_tails:
            y = y + rng.standard_t(5, n_rows) / 2
        if self.weighted:
            keywords["sample_weight"] = rng.lognormal(0, 0.8, n_rows)
        return X, y, keywords

    def _noise(self, shape, rng, groups=None, times=None):
        own = rng.standard_normal(shape)
        if groups is not None:
            shared = rng.standard_normal((self.n_groups, shape[1]))[groups]
        elif times is not None:
            shocks = rng.standard_normal(shape)
            shocks[1:] *= np.sqrt(1 - self.memory**2)
            shared = lfilter([1], [1, -self.memory], shocks, axis=0)
        else:
            return own
        return (own + shared) / np.sqrt(2)

    def _directions(self):
        if self.priors is not None and len(self.priors) > 2:
            return np.eye(len(self.priors), self.width)
        direction = 0.8 ** np.arange(self.width)
        direction /= np.linalg.norm(direction)
        return np.array([direction, 0 * direction])


def true_metrics(model, X, y):
    """Score a model on a large sample, with none of the package's code.

    Weights are independent of the rows, so they leave the truth as it is.
    """
    if y.dtype.kind == "f":
        return metrics_of(y, model.predict(X))
    scores = np.zeros((len(y), y.max() + 1))
    scores[:, model.classes_] = model.predict_proba(X)
    return metrics_of(y, scores)


def metrics_of(y, scores):
    """Score predicted numbers, or a column of probabilities for each class."""
    if y.dtype.kind == "f":
        errors = scores - y
        squared = errors @ errors / len(y)
        return {
            "root_mean_squared_error": np.sqrt(squared),
            "mean_squared_error": squared,
            "mean_absolute_error": np.abs(errors).mean(),
            "r2": 1 - squared / y.var(),
        }
    size = scores.shape[1]
    table = np.bincount(y * size + scores.argmax(axis=1), minlength=size**2)
    table = table.reshape(size, size) / len(y)
    hits, true, predicted = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
    by_class = {
        "precision": hits / np.maximum(predicted, 1e-300),
        "recall": hits / true,
        "f1": 2 * hits / (true + predicted),
    }
    found = {"accuracy": hits.sum(), "error_rate": 1 - hits.sum()}
    if size == 2:
        found |= {name: values[1] for name, values in by_class.items()}
        area = _area(y == 1, scores[:, 1])
        return found | {"roc_auc": area, "cost": (table * COSTS).sum()}
    found |= {f"{name}_macro": values.mean() for name, values in by_class.items()}
    areas = [_area(y == label, scores[:, label]) for label in range(size)]
    return found | {"roc_auc_ovr": np.mean(areas)}


def _area(is_positive, scores):
    negatives, positives = np.sort(scores[~is_positive]), np.sort(scores[is_positive])
    below = sum(negatives.searchsorted(positives, side) for side in ("left", "right"))
    return below.mean() / 2 / len(negatives)


def stream(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def draw(world, n_rows, rng):
    """Draw until every class has two rows, as anyone who models it would have."""
    while True:
        X, y, keywords = world.sample(n_rows, rng)
        if not world.priors or np.bincount(y, minlength=len(world.priors)).min() > 1:
            return X, y, keywords
