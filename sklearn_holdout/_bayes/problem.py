"""A classification problem whose distribution is known."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._data import (
    FloatArray,
    Seed,
    as_array,
    as_random_state,
    brief,
    brief_list,
    check_count,
    check_share,
    cost_matrix,
)
from .._inference import Estimate
from .bayes_error import DEFAULT_TOL, find_bayes_error
from .densities.base import check_alike
from .densities.checks import check_normalised
from .densities.composite import as_density, check_probabilities
from .plot import plot_problem
from .population import Population
from .true_error import DEFAULT_POINTS, TrueErrors

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VALUES = 2**30
_MOST_CLASSES = 1_000


class BayesProblem:
    """Classes with known distributions, so that the best possible error is known.

    Parameters
    ----------
    densities : mapping or list
        The distribution of each label; a list means labels 0, 1, ... Each is one of
        scipy's, a fitted ``GaussianMixture``, a :class:`~.problems.Mixture`, an
        :class:`~.problems.Independent`, or any object with
        ``rvs(size=, random_state=)`` and a normalised ``logpdf`` or ``logpmf``.
    priors : mapping or array-like of shape (n_classes,), default=None
        The classes' probabilities, by label or in the order of the sorted labels. They
        sum to 1, and are equal by default.
    costs : mapping or array-like of shape (n_classes, n_classes), default=None
        ``{(true, predicted): cost}``, where a pair left out costs 0 if right and 1 if
        wrong, or a table ``[true][predicted]`` in the order of the sorted labels.
        A frame is read by its own labels. With costs, every error is an expected cost.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> from sklearn_holdout import BayesProblem
    >>> problem = BayesProblem(
    ...     {"repaid": norm(0), "default": norm(2)},
    ...     priors={"repaid": 0.9, "default": 0.1},
    ...     costs={("default", "repaid"): 5},
    ... )
    >>> print(problem.bayes_error())
    0.208
    """

    def __init__(
        self, densities: Any, *, priors: Any = None, costs: Any = None
    ) -> None:
        classes, given = _sort_by_label(densities)
        names = [f"densities[{brief(label)}]" for label in classes]
        adapted = list(map(as_density, given, names))
        check_alike(adapted, names)
        shares = check_probabilities(_in_order(priors, classes), "priors", len(classes))
        self._population = Population(
            classes, adapted, shares, cost_matrix(costs, classes)
        )
        self._has_costs = costs is not None
        if any(density.is_custom for density in adapted):
            check_normalised(adapted, names)

    def __repr__(self) -> str:
        return (
            f"<BayesProblem: {len(self.classes)} classes, {self.n_features} "
            f"column{'s' * (self.n_features > 1)}{', with costs' * self.has_costs}>"
        )

    def __deepcopy__(self, memo: Any) -> Self:
        # A problem never changes, so clones of its scorer can share what it remembers.
        return self

    @property
    def classes(self) -> np.ndarray:
        """The sorted labels, of shape (n_classes,)."""
        return self._population.classes.copy()

    @property
    def priors(self) -> FloatArray:
        """The classes' probabilities, of shape (n_classes,)."""
        return self._population.priors.copy()

    @property
    def costs(self) -> FloatArray:
        """The table ``[true][predicted]``, of shape (n_classes, n_classes)."""
        return self._population.costs.copy()

    @property
    def has_costs(self) -> bool:
        """Whether costs were given, so that errors are expected costs."""
        return self._has_costs

    @property
    def n_features(self) -> int:
        """The number of columns."""
        return self._population.n_features

    @property
    def baseline_error(self) -> float:
        """The error of the best constant prediction."""
        return float((self.priors @ self.costs).min())

    def sample(
        self, n_samples: int, *, random_state: Seed = None
    ) -> tuple[FloatArray, np.ndarray]:
        """Draw independent labelled rows.

        Parameters
        ----------
        n_samples : int
            The number of rows.
        random_state : int, RandomState, Generator or None, default=None
            Seeds the draw.

        Returns
        -------
        X : ndarray of shape (n_samples, n_features)
            The rows.
        y : ndarray of shape (n_samples,)
            Their labels.
        """
        if check_count(n_samples, "n_samples") * self.n_features > _MOST_VALUES:
            raise ValueError(
                f"n_samples must be at most {_MOST_VALUES // self.n_features:,} for "
                f"this problem, which is 8 GiB; got {n_samples:,}. Draw in batches."
            )
        rng = as_random_state(random_state)
        codes = rng.choice(len(self.classes), n_samples, p=self.priors)
        X = np.empty((n_samples, self.n_features))
        for code, density in enumerate(self._population.densities):
            if (rows := np.flatnonzero(codes == code)).size:
                X[rows] = density.draw(len(rows), rng)
        return X, self.classes[codes]

    def posterior(self, X: Any) -> FloatArray:
        """Return the true probability of each class, given each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows that some class can produce.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Its columns follow :attr:`classes`.
        """
        population = self._population
        rows = population.check_rows(X)
        posteriors = population.posteriors(population.log_likelihoods(rows))
        if not (possible := posteriors.any(axis=0)).all():
            row = possible.argmin()
            raise ValueError(
                f"X must hold rows that some class can produce; row {row}, "
                f"{brief(rows[row].tolist())}, is impossible, so has no posterior."
            )
        return posteriors.T

    def bayes_error(
        self, *, tol: float = DEFAULT_TOL, random_state: Seed = 0
    ) -> Estimate:
        """Return the least error that any classifier can have.

        It is exact for two normal classes, one column with a distribution function,
        and discrete problems of up to 200,000 points. Otherwise it is integrated.

        Parameters
        ----------
        tol : float, default=1e-4
            Integration goes on until this is over three standard errors. With costs
            it is a share of the worst cost of the safest prediction: for two classes,
            of the cheaper mistake.
        random_state : int, RandomState, Generator or None, default=0
            Seeds the points.

        Returns
        -------
        Estimate
            With a 95% interval. If exact, its ``method`` starts with ``"exact"``.
        """
        tol = check_share(tol, "tol", example=DEFAULT_TOL)
        error = find_bayes_error(self._population, tol, random_state)
        return error.estimate(0.95, self._population.oracle_cost)

    def error(
        self,
        classifier: Any,
        *,
        n_samples: int = DEFAULT_POINTS,
        random_state: Seed = 0,
    ) -> Estimate:
        """Return the true error of a fitted classifier or a hand-written rule.

        It is exact on small discrete problems, and for scikit-learn's linear
        classifiers, also behind a scaler, on two or three normal classes.

        Parameters
        ----------
        classifier : classifier or callable
            A fitted classifier, or a function from an array of rows to their labels.
            One with ``feature_names_in_`` gets a frame of those names, by position.
        n_samples : int, default=65536
            About how many points to use where no exact route exists.
        random_state : int, RandomState, Generator or None, default=0
            Seeds the points.

        Returns
        -------
        Estimate
            With a 95% interval. If exact, its ``method`` starts with ``"exact"``.
        """
        options: Any = {"n_samples": n_samples, "random_state": random_state}
        return TrueErrors(self, [classifier], asymptotic=False, **options).error(0)

    def asymptotic_error(
        self,
        estimator: Any,
        *,
        n_samples: int = DEFAULT_POINTS,
        random_state: Seed = 0,
    ) -> Estimate:
        """Return the error that a model tends to, given endless training data.

        Parameters
        ----------
        estimator : classifier
            A linear or quadratic discriminant, ``GaussianNB``, ``NearestCentroid`` or
            ``KNeighborsClassifier``, perhaps behind a ``StandardScaler``. Only its
            parameters matter.
        n_samples : int, default=65536
            About how many points to use where no exact route exists.
        random_state : int, RandomState, Generator or None, default=0
            Seeds the points.

        Returns
        -------
        Estimate
            With a 95% interval. If exact, its ``method`` starts with ``"exact"``.
        """
        options: Any = {"n_samples": n_samples, "random_state": random_state}
        return TrueErrors(self, [estimator], asymptotic=True, **options).error(0)

    def plot(self, classifier: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the densities, and the Bayes rule beside a classifier's.

        Parameters
        ----------
        classifier : classifier or callable, default=None
            A fitted classifier, or a function from an array of rows to their labels.
        ax : matplotlib Axes, default=None
            Where to draw; by default, in a new figure.

        Returns
        -------
        matplotlib Axes
            What was drawn on. The problem must have one or two columns.
        """
        return plot_problem(self._population, classifier, ax)


def _sort_by_label(densities: Any) -> tuple[np.ndarray, list[Any]]:
    if hasattr(densities, "keys"):
        densities = dict(densities)
    elif isinstance(densities, Iterable) and not isinstance(densities, Set | str):
        densities = dict(enumerate(densities))
    if not isinstance(densities, Mapping) or len(densities) < 2:
        raise ValueError(
            "densities must be a list of two or more distributions, or map each label "
            f"to one; got {brief(densities)}."
        )
    if len(densities) > _MOST_CLASSES:
        raise ValueError(
            f"densities must hold at most {_MOST_CLASSES:,} classes; got "
            f"{len(densities):,}. Merge some with problems.Mixture."
        )
    are_text = all(isinstance(label, str) for label in densities)
    are_numbers = all(
        isinstance(label, Real | np.bool_) and label == label for label in densities
    )
    if not (are_text or are_numbers):
        raise ValueError(
            "The labels of densities must be all text or all numbers; got "
            f"{brief_list(densities)}."
        )
    labels = sorted(densities)
    classes = np.array(labels) if are_text else as_array(labels)
    return classes, [densities[label] for label in labels]


def _in_order(priors: Any, classes: np.ndarray) -> Any:
    """Put priors that carry labels, as a mapping or a pandas series does, in order."""
    if not hasattr(priors, "keys"):
        return priors
    by_label = dict(priors)
    if by_label.keys() != set(classes.tolist()):
        raise ValueError(
            f"priors must have exactly the labels of densities, {brief_list(classes)}; "
            f"got {brief_list(by_label)}."
        )
    return [by_label[label] for label in classes.tolist()]
