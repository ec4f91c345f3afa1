"""How often a learning curve says that more rows helped, where they do and do not."""

from tabulate import tabulate

from sklearn_holdout import evaluate_learning_curve

from ._learners import Centroids, LeastSquares, RegressionStump, Stump, Tree
from ._worlds import World, draw, stream

RUNS = 200
NOISE = World(separation=0.0)
SETTINGS = {
    "no signal, centroids, 100": (NOISE, Centroids(), 100, None),
    "no signal, stump, 200": (NOISE, Stump(), 200, None),
    "no signal, tree, 100": (NOISE, Tree(), 100, None),
    "no signal, stump, 200, 5 folds": (NOISE, Stump(), 200, 5),
    "no signal, tree, 20 groups": (World(separation=0.0, n_groups=20), Tree(), 200, 5),
    "no signal, stump, forward": (
        World(separation=0.0, memory=0.9),
        Stump(),
        300,
        None,
    ),
    "at its limit, centroids, 2,000": (World(), Centroids(), 2000, 5),
    "at its limit, stump, 2,000": (World(None), RegressionStump(), 2000, 5),
    "helps: 30 columns, centroids, 100": (World(width=30), Centroids(0, 30), 100, None),
    "helps: 20 columns, least squares, 100": (
        World(None, width=20),
        LeastSquares(0, 20),
        100,
        None,
    ),
}


def main():
    rows = []
    for name, (world, learner, n_rows, cv) in SETTINGS.items():
        rng, n_claims = stream("more rows", name), 0
        scoring = "accuracy" if world.priors else "neg_mean_squared_error"
        for _ in range(RUNS):
            X, y, keywords = draw(world, n_rows, rng)
            gain = evaluate_learning_curve(
                learner, X, y, train_sizes=2, cv=cv, scoring=scoring, **keywords
            ).gain
            n_claims += gain.low > 0 if world.priors else gain.high < 0
        rows.append([name, 100 * n_claims / RUNS])
    print(tabulate(rows, ["Setting", f"Helped, % of {RUNS} runs"], "rst", ".1f"))
