"""Applies the missing tokens that the user gave to a table that has been read, or to later samples."""

from collections.abc import Collection, Sequence

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.schema import Feature, NumberedFeatures
from perceptron_tui.formats.matching import get_match_key
from perceptron_tui.formats.table import Column, Table


def mask_tokens(column: Column, tokens: Collection[str]) -> Column:
    """Turn each cell that matches one of tokens into a missing value. Return column itself if none does."""
    keys = set(map(get_match_key, tokens))
    if not keys:
        return column
    numbers = [key for key in keys if isinstance(key, float)]
    if column.texts:
        is_token = np.isin(column.numbers, numbers) | [get_match_key(text) in keys for text in column.texts]
        return column.mask_texts((np.flatnonzero(is_token[1:]) + 1).tolist())
    is_token = np.isin(column.values, numbers)
    return (
        Column(np.where(is_token, np.nan, column.values), unmasked=column.get_as_written())
        if is_token.any()
        else column
    )


def mask_table_tokens(
    table: Table, tokens: Collection[str], min_distinct_count: int = 0, skipped_indices: Collection[int] = ()
) -> Table:
    """Mask tokens in each column that keeps min_distinct_count values without them, and is not spared."""
    if not tokens:
        return table
    masked_columns = {}
    for index in range(table.column_count):
        column = table.get_column(index)
        masked = column if index in skipped_indices else mask_tokens(column, tokens)
        if masked is not column and masked.to_categorical().distinct_text_count >= min_distinct_count:
            masked_columns[index] = masked
    return table.replace_columns(masked_columns)


def find_masked_features(features: Sequence[Feature]) -> list[int]:
    """Return the indices of the features that have missing tokens."""
    if isinstance(features, NumberedFeatures):
        return []
    return [index for index, feature in enumerate(features) if feature.missing_tokens]


def mask_sample_tokens(x: Array, features: Sequence[Feature]) -> Array:
    """Return (samples, features) numbers, with NaN for the missing tokens of each numeric feature."""
    masked_x = x
    for index in find_masked_features(features):
        feature = features[index]
        if feature.is_numeric:
            if masked_x is x:
                masked_x = x.astype(np.float64)
            masked_x[:, index] = mask_tokens(Column(x[:, index]), feature.missing_tokens).values
    return masked_x
