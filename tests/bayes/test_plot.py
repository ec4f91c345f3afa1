import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection
from scipy import stats

from sklearn_holdout import BayesProblem, problems
from sklearn_holdout.problems import Independent

from .examples import normal


def test_one_column_shows_weighted_densities_and_both_boundaries():
    labels = np.array([r"$\x{$", "<b>"])
    problem = BayesProblem(dict(zip(labels, map(stats.norm, (0, 2)), strict=True)))
    ax = problem.plot(lambda X: labels[(X[:, 0] > 0).astype(int)])
    ax.figure.canvas.draw()
    x, heights = ax.lines[0].get_data()
    assert heights == pytest.approx(stats.norm.pdf(x) / 2)
    cuts = [each for each in ax.collections if isinstance(each, LineCollection)]
    assert [c.get_segments()[0][0, 0] for c in cuts] == pytest.approx([1, 0], abs=0.01)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == [r"\$\x{\$", "<b>", "Bayes rule", "classifier"]


def test_two_columns_show_both_boundaries_on_the_axes_given():
    ax = plt.subplots()[1]
    problem = BayesProblem([normal([0, 0]), normal([2, 0])])
    assert problem.plot(lambda X: X[:, 1] > 0.5, ax=ax) is ax
    bayes, own = (each.get_paths()[0].vertices for each in ax.collections[-2:])
    assert bayes[:, 0] == pytest.approx(1, abs=0.03)
    assert own[:, 1] == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    "densities",
    [
        [stats.poisson(2), stats.poisson(6)],
        [stats.randint(0, 1)] * 2,
        [stats.beta(0.5, 0.5), stats.cauchy()],
        [Independent([stats.bernoulli(k / 3), stats.uniform(k)]) for k in (1, 2)],
        [stats.norm(k) for k in range(30)],
    ],
)
def test_awkward_problems_are_drawn_within_finite_limits(densities):
    ax = BayesProblem(densities).plot()
    ax.figure.canvas.draw()
    assert np.abs(ax.axis()).max() < 50


def test_more_columns_are_refused_before_a_figure_is_made():
    with pytest.raises(ValueError, match="one or two columns"):
        problems.waveform().plot()
    assert not plt.get_fignums()
