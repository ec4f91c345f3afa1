"""The words for a design: its title, and what its intervals are true of."""

from ..._data.messages import counted
from ..._inference import Design
from ..._splitters.splits import Splits
from ..claim import Claim
from .drawing import DrawnDesign

# A model trained on fewer of the rows says little about one refitted on them all.
_LEAST_TRAIN_SHARE = 0.6


def claim_of(drawn: DrawnDesign) -> Claim:
    """Name the model and the new data that these splits measure, if they do."""
    reasons = [each.message for each in drawn.findings if each.effect == "no claim"]
    return Claim(_model(drawn.splits), _new_data(drawn), next(iter(reasons), None))


def describe_design(drawn: DrawnDesign, design: Design) -> str:
    """Return a report's title, less the model."""
    text = counted(drawn.splits.n_rows, "row")
    dependence = drawn.dependence
    if clusters := dependence.clusters:
        n_clusters = len(clusters.values)
        if dependence.groups:
            text += f" in {counted(n_clusters, 'group')}"
        else:
            text += f" ({n_clusters:,} distinct)"
    text += f", {_describe_splits(drawn, design)}"
    if dependence.has_times_from_index:
        text += " by the dates in the index"
    return text


def _model(splits: Splits) -> str:
    if splits.n_splits == 1:
        return Claim.model
    sizes = splits.train_sizes
    if sizes.mean() >= _LEAST_TRAIN_SHARE * splits.n_rows:
        return "the model refitted on all rows"
    if sizes.max() - sizes.min() > max(1, sizes.max() // 10):
        return f"a model trained on {sizes.min():,} to {sizes.max():,} rows"
    return f"a model trained on {counted(round(sizes.mean()), 'row')}"


def _new_data(drawn: DrawnDesign) -> str:
    groups, times = drawn.dependence.groups, drawn.dependence.times
    if drawn.goes_forward and groups:
        return "on new groups at later times"
    if drawn.goes_forward:
        is_panel = times is not None and len(times.values) < len(times.codes)
        return "on the same groups at later times" if is_panel else "at later times"
    if drawn.dependence.index_dates and drawn.splits.train_sizes.any():
        return f"on {'new groups' if groups else 'rows'} of the same period"
    return "on new groups" if groups else ""


def _describe_splits(drawn: DrawnDesign, design: Design) -> str:
    splits = drawn.splits
    n_splits, n_repeats = splits.n_splits, design.n_repeats
    if n_splits == 1 and not splits.train_sizes[0]:
        return "as a test set"
    if n_splits == 1:
        return f"{'the latest ' * drawn.goes_forward}{len(design.rows):,} held out"
    if drawn.goes_forward:
        return f"{n_splits:,} folds forward in time"
    if len(design.rows) != n_repeats * splits.n_rows:
        return f"{n_splits:,} holdouts"
    text = f"{n_splits // n_repeats:,}-fold cross-validation"
    if design.has_one_row_tests:
        text = "leave-one-out"
    return text if n_repeats == 1 else f"{text} repeated {n_repeats} times"
