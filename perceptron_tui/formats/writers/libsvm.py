"""Writes a dataset in LIBSVM's sparse format."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from perceptron_tui.core.arrays import iter_row_blocks
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.excluded_rows import restore_excluded_rows
from perceptron_tui.core.data.schema import NumberedFeatures, find_coded_features
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import get_mean_row_length, get_values, to_sparse
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import format_cell_number
from perceptron_tui.formats.writers.atomic import open_atomic

LIBSVM_SUFFIXES = (".svm", ".libsvm")
_BLOCK_VALUES = 40_000
_VALID_LABEL = re.compile(r"[^\s:,;#]+")


def export_libsvm(dataset: Dataset, path: Path) -> None:
    """Write every row. The features are numbered from 1, unless they already have numbers as names."""
    dataset = restore_excluded_rows(dataset)
    _check_representable(dataset)
    features = dataset.schema.features
    numbers = (
        features.to_array() if isinstance(features, NumberedFeatures) else np.arange(1, len(features) + 1)
    )
    with open_atomic(path) as stream:
        for rows in iter_row_blocks(len(dataset), get_mean_row_length(dataset.x), _BLOCK_VALUES):
            block = to_sparse(dataset.x[rows])
            values = map(format_cell_number, block.data.tolist())
            pairs = list(map("{}:{}".format, numbers[block.indices].tolist(), values, strict=True))
            labels = dataset.schema.format_labels(dataset.labels[rows])
            lines = (
                " ".join([label, *pairs[start:stop]]) + "\n"
                for label, (start, stop) in zip(labels, pairwise(block.indptr.tolist()), strict=True)
            )
            stream.write("".join(lines).encode(errors="backslashreplace"))


def _check_representable(dataset: Dataset) -> None:
    schema = dataset.schema
    if schema.is_multilabel:
        raise InputError("LIBSVM has one label for each row, and this data has several outputs")
    for index in find_coded_features(schema.features)[:1]:
        raise InputError(f"LIBSVM holds only numbers, and {quote_text(schema.features[index].name)} does not")
    if np.isnan(get_values(dataset.x)).any():
        raise InputError("LIBSVM has no missing values, and this data does")
    for name in schema.classes:
        if not (_VALID_LABEL.fullmatch(name) and name.isprintable()):
            raise InputError(f"a LIBSVM label is one word; rename the class {quote_text(name)}")
