"""Serializes the preprocessing steps of a model."""

from typing import Any

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.numbered import select_elements
from perceptron_tui.core.data.schema import Schema, find_coded_features
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import MISSING_CATEGORY, OneHotEncoder
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.preprocessing.text import TextVectorizer, Vocabulary
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.workspace.serialization.arrays import decode_string_lists, encode_string_lists
from perceptron_tui.workspace.serialization.documents import ModelDocument, require_valid

# A longer list of numbers is saved as an array, not in the document.
MAX_INLINE_VALUES = 50_000


def serialize_pipeline(pipeline: Pipeline) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the fields of ModelDocument that describe pipeline, and its arrays by name."""
    polynomial, fill_values = pipeline.find_step(PolynomialFeatures), pipeline.get_step(Imputer).fill_values
    fields: dict[str, Any] = {"product_pairs": polynomial.pairs if polynomial else (), "fill_values": None}
    arrays: dict[str, Array] = {}
    if len(fill_values) > MAX_INLINE_VALUES:
        arrays["fills"] = fill_values
    else:
        fields["fill_values"] = fill_values.tolist()
    if selector := pipeline.find_step(ColumnSelector):
        arrays["selected_columns"] = selector.columns
    for index, vectorizer in pipeline.get_step(OneHotEncoder).vectorizers.items():
        vocabulary = vectorizer.vocabulary
        fields["ngrams"] = vocabulary.ngrams
        arrays[f"terms{index}"] = encode_string_lists([list(vocabulary.terms)])
        if vocabulary.idf is not None:
            arrays[f"idf{index}"] = vocabulary.idf
    return fields, arrays


def deserialize_pipeline(document: ModelDocument, schema: Schema, arrays: dict[str, Array]) -> Pipeline:
    steps: list[Transformer] = []
    features = schema.features
    if "selected_columns" in arrays:
        columns = arrays["selected_columns"]
        is_ascending = (
            columns.ndim == 1
            and columns.dtype.kind == "i"
            and (np.diff(columns, prepend=-1, append=len(features)) > 0).all()
        )
        require_valid(
            is_ascending and not find_coded_features(features),
            "`selected_columns` does not match the features",
        )
        steps.append(ColumnSelector(columns))
        features = select_elements(features, columns)
    fill_values = np.array(arrays["fills"] if document.fill_values is None else document.fill_values, float)
    require_valid(fill_values.shape == (len(features),), "`fills` does not match the features")
    missing_category_features = [
        index for index in schema.categorical_indices if fill_values[index] == MISSING_CATEGORY
    ]
    vectorizers = {
        index: TextVectorizer(_deserialize_vocabulary(arrays, index, document.ngrams), features[index].corpus)
        for index in schema.text_indices
    }
    encoder = OneHotEncoder(features, missing_category_features, vectorizers)
    steps += [Imputer(features, fill_values), encoder]
    if document.product_pairs:
        max_index = max(map(max, document.product_pairs))
        require_valid(max_index < encoder.column_count, "`pairs` refers to an input that does not exist")
        steps.append(PolynomialFeatures(encoder.source_columns, document.product_pairs))
    return Pipeline(tuple(steps))


def _deserialize_vocabulary(arrays: dict[str, Array], index: int, ngrams: int) -> Vocabulary:
    (terms,) = decode_string_lists(arrays[f"terms{index}"])
    idf = arrays.get(f"idf{index}")
    if idf is not None:
        is_valid = idf.shape == (len(terms),) and idf.dtype == np.float64 and np.isfinite(idf).all()
        require_valid(is_valid and (idf > 0).all(), f"`idf{index}` must have a positive value for each term")
    return Vocabulary(terms, ngrams, idf)
