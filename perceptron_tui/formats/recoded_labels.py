"""Reads the labels of a file that predates a cut, a merge or a renaming of the schema's classes."""

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.formats.cells import is_number
from perceptron_tui.formats.conversion import EncodedCategories
from perceptron_tui.formats.matching import MISSING_INDEX, CategoryMatcher


def cut_labels(numbers: Array, schema: Schema) -> Array:
    """Map (rows,) numbers, with NaN where missing, to the class of each one's interval."""
    recoding = schema.label_recoding
    indices = {name: index for index, name in enumerate(schema.classes)}
    class_indices = np.array(
        [indices.get(name, MISSING_INDEX) for name in recoding.interval_classes], np.int16
    )
    intervals = np.searchsorted(recoding.cut_points, numbers, side="right")
    return np.where(np.isnan(numbers), np.int16(MISSING_INDEX), class_indices[intervals])


def has_uncut_labels(encoded: EncodedCategories, schema: Schema) -> bool:
    """Return whether a label column, matched to the schema's classes, has the numbers they were cut from."""
    unseen = encoded.categories[len(schema.classes) :]
    return bool(schema.label_recoding.cut_points and unseen) and all(map(is_number, unseen))


def apply_aliases(encoded: EncodedCategories, schema: Schema) -> EncodedCategories:
    """Return the labels with each former class name replaced. encoded is matched to the schema's classes.

    A name may be both former and current, so aliases apply only if some label is no current class.
    """
    aliases = dict(schema.label_recoding.aliases)
    matcher, targets = CategoryMatcher(list(aliases)), list(aliases.values())
    matches = [matcher.find_index(name) for name in encoded.categories]
    names = [
        name if match is None or match == MISSING_INDEX else targets[match]
        for name, match in zip(encoded.categories, matches, strict=True)
    ]
    class_count = len(schema.classes)
    if tuple(names[class_count:]) == encoded.categories[class_count:]:
        return encoded
    indices = {name: index for index, name in enumerate(dict.fromkeys((*schema.classes, *names)))}
    new_indices = np.array([*(indices[name] for name in names), MISSING_INDEX])
    return EncodedCategories(tuple(indices), new_indices[encoded.indices])
