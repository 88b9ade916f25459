"""Classes that have no rows, which an exercise such as "do one update" needs."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from perceptron_tui.core import limits
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import remap_labels, sort_classes

_OPPOSITE_PAIRS = (("0", "1"), ("-1", "1"), ("-1", "+1"), ("no", "yes"), ("false", "true"), ("False", "True"))


def find_absent_classes(dataset: Dataset, requested_classes: Collection[str]) -> list[str]:
    """Return the classes to declare: those requested beside all of the dataset's own, or an implied one.

    A single sample implies the opposite of its class, such as 0 for 1.
    """
    classes = dataset.schema.classes
    if dataset.schema.is_multilabel:
        return []
    if requested_classes:
        # Where a request also leaves a class out, an unknown name is more likely a misspelling.
        is_superset = set(classes) <= set(requested_classes)
        return [name for name in requested_classes if name not in classes] if is_superset else []
    if len(dataset) > 1 or not classes:
        return []
    return [pair[1 - pair.index(classes[0])] for pair in _OPPOSITE_PAIRS if classes[0] in pair][:1]


def declare_classes(dataset: Dataset, names: Iterable[str]) -> Dataset:
    """Return a single-label dataset with these classes added to its own, in sorted order."""
    schema = dataset.schema
    classes = sort_classes([*schema.classes, *names])
    limits.check_class_count(len(classes))
    labels = remap_labels(dataset.labels, [classes.index(name) for name in schema.classes])
    return replace(dataset, schema=replace(schema, classes=classes), labels=labels)
