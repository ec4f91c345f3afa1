"""The scorer against counted accuracy: bias, variance, and the regret of tuning."""

import numpy as np
from scipy.stats import sem
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_holdout import BayesBenchmarkScorer, problems

TRAIN_ROWS, TEST_ROWS, N_TEST_SETS = 2_000, 200, 500
GOOD_MODELS = {
    "twonorm, LDA": (problems.twonorm(), LinearDiscriminantAnalysis()),
    "ringnorm, QDA": (problems.ringnorm(), QuadraticDiscriminantAnalysis()),
    "threenorm, SVC": (problems.threenorm(), SVC()),
    "waveform, LDA": (problems.waveform(), LinearDiscriminantAnalysis()),
    "ripley, 51 neighbours": (problems.ripley(), KNeighborsClassifier(51)),
    "led, 25 neighbours": (problems.led(), KNeighborsClassifier(25)),
    "I-4I, QDA": (problems.fukunaga("I-4I"), QuadraticDiscriminantAnalysis()),
}
NEIGHBOURS = (1, 3, 5, 9, 15, 25, 41, 67, 109, 177)
N_SEARCHES = 60
TUNED = {
    "ripley": problems.ripley(),
    "waveform": problems.waveform(),
    "threenorm": problems.threenorm(),
}


def compare_on_test_sets(problem, model):
    """Return the true excess, the bias, its standard error, and the variance ratio."""
    model.fit(*problem.sample(TRAIN_ROWS, random_state=0))
    scorer = BayesBenchmarkScorer(problem)
    whole = BayesBenchmarkScorer(problem, over="population", n_samples=2**17)
    scores, accuracies = [], []
    for seed in range(1, N_TEST_SETS + 1):
        X, y = problem.sample(TEST_ROWS, random_state=seed)
        labels = model.predict(X)
        scores.append(scorer(lambda _, labels=labels: labels, X, y))
        accuracies.append(np.mean(labels == y))
    excess = -whole(model, X, y)
    bias = -np.mean(scores) - excess
    return excess, bias, sem(scores), np.var(accuracies) / np.var(scores)


def tuning_regrets(problem, seed):
    """Choose k on one holdout, by accuracy and by the scorer.

    Return how far each choice's true error is above that of the best candidate.
    """
    rng = np.random.RandomState(seed)
    train, valid, fresh = (
        problem.sample(n, random_state=rng) for n in (400, 200, 4000)
    )
    scorer = BayesBenchmarkScorer(problem)
    posterior = problem.posterior(fresh[0])
    # One search for the largest k holds the votes of every smaller one.
    widest = KNeighborsClassifier(max(NEIGHBOURS)).fit(*train)
    near = train[1][widest.kneighbors(np.vstack([valid[0], fresh[0]]))[1]]
    accuracies, scores, errors = [], [], []
    for k in NEIGHBOURS:
        votes = [(near[:, :k] == label).sum(axis=1) for label in problem.classes]
        labels, fresh_labels = np.split(np.argmax(votes, axis=0), [len(valid[1])])
        accuracies.append(np.mean(labels == valid[1]))
        scores.append(scorer(lambda _, labels=labels: labels, *valid))
        errors.append(1 - posterior[np.arange(len(posterior)), fresh_labels].mean())
    return np.take(errors, np.argmax([accuracies, scores], axis=1)) - min(errors)


def main():
    print(f"{N_TEST_SETS} test sets of {TEST_ROWS} rows; errors in points")
    print(f"{'excess':>34}{'bias':>10}{'its s.e.':>10}{'variance ratio':>16}")
    for name, (problem, model) in GOOD_MODELS.items():
        *errors, ratio = compare_on_test_sets(problem, model)
        cells = "".join(f"{100 * error:>10.3f}" for error in errors)
        print(f"{name:<24}{cells}{ratio:>16.1f}", flush=True)
    print(f"\nMean regret in points, over {N_SEARCHES} choices of k")
    print(f"{'by accuracy':>30}{'by the scorer':>18}")
    for name, problem in TUNED.items():
        regrets = 100 * np.array(
            [tuning_regrets(problem, s) for s in range(N_SEARCHES)]
        )
        pairs = zip(regrets.mean(axis=0), sem(regrets), strict=True)
        cells = "".join(f"{f'{mean:.2f} +- {error:.2f}':>18}" for mean, error in pairs)
        print(f"{name:<12}{cells}", flush=True)
