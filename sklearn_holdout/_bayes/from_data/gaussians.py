"""Classes as mixtures of normals: discriminant analysis and its relatives.

scikit-learn's mixtures cannot share a covariance between classes, and its
discriminants refuse the one-row classes and singular columns met here.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from ..._data import FloatArray, IntArray

Shape = Literal["shared", "diagonal", "full"]

_ROUNDS = 12
_LEAST_ROWS_PER_PART = 20
_LEAST_VARIANCE = 1e-3


class _FittedNormals(NamedTuple):
    sizes: FloatArray  # (parts,)
    means: FloatArray  # (parts, columns)
    whiteners: FloatArray  # (parts or 1, columns, columns)

    def log_joint(self, X: FloatArray) -> FloatArray:
        """Return ``[part][row]``, up to a constant."""
        white = X @ self.whiteners - self.means[:, None] @ self.whiteners
        volumes = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)
        distances = np.einsum("prc,prc->pr", white, white)
        return (np.log(self.sizes) + volumes)[:, None] - distances / 2


def gaussian_scores(
    X: FloatArray, y: IntArray, queries: FloatArray, *, n_parts: int, shape: Shape
) -> FloatArray:
    """Fit ``n_parts`` normals to each class, and return the queries' log-densities."""
    classes = [X[y == label] for label in range(y.max() + 1)]
    shares = [_slice_lengthwise(rows, n_parts) for rows in classes]
    mixtures = _fit(classes, shares, shape)
    for _ in range(_ROUNDS if n_parts > 1 else 0):
        shares = [
            softmax(mixture.log_joint(rows), axis=0)
            for mixture, rows in zip(mixtures, classes, strict=True)
        ]
        mixtures = _fit(classes, shares, shape)
    return np.column_stack(
        [np.logaddexp.reduce(mixture.log_joint(queries)) for mixture in mixtures]
    )


def _slice_lengthwise(rows: FloatArray, n_parts: int) -> FloatArray:
    """Start the parts as equal slices along the class's longest axis."""
    n_parts = min(n_parts, len(rows) // _LEAST_ROWS_PER_PART)
    if n_parts <= 1:
        return np.ones((1, len(rows)))
    centred = rows - rows.mean(axis=0)
    position = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    ranks = np.argsort(np.argsort(position, kind="stable"))
    return np.eye(n_parts)[:, ranks * n_parts // len(rows)]


def _fit(
    classes: list[FloatArray], shares: list[FloatArray], shape: Shape
) -> list[_FittedNormals]:
    moments = [_moments(*pair) for pair in zip(classes, shares, strict=True)]
    n_rows, n_columns = sum(map(len, classes)), classes[0].shape[1]
    identity = np.eye(n_columns)
    pooled = sum(scatter.sum(axis=0) for _, _, scatter in moments) / n_rows
    # Each covariance is drawn towards a simpler one, as if by this many more rows.
    prior_rows = 2 * n_columns if shape != "diagonal" else 2
    pooled = (n_rows * pooled + prior_rows * pooled * identity) / (n_rows + prior_rows)
    mixtures = []
    for sizes, means, scatter in moments:
        covariances = pooled[None]
        if shape != "shared":
            counts = sizes + prior_rows / 2
            own = (scatter + prior_rows / 2 * pooled) / counts[:, None, None]
            covariances = own * identity if shape == "diagonal" else own
        roots = np.linalg.cholesky(covariances + _LEAST_VARIANCE * identity)
        mixtures.append(
            _FittedNormals(sizes, means, np.linalg.inv(roots).swapaxes(1, 2))
        )
    return mixtures


def _moments(
    rows: FloatArray, shares: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    sizes = shares.sum(axis=1) + 1e-9
    means = shares @ rows / sizes[:, None]
    weighted = (rows - means[:, None]) * np.sqrt(shares)[:, :, None]
    return sizes, means, weighted.swapaxes(1, 2) @ weighted
