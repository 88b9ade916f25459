"""Generates the statements that parse a sample and apply a model's pipeline to it."""

import inspect
from collections.abc import Sequence
from functools import singledispatch
from types import ModuleType

from perceptron_tui.core import words
from perceptron_tui.core.data.schema import Feature, NumberedFeatures, Schema
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.preprocessing.scale import StandardScaler
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.formats import matching
from perceptron_tui.formats.writers.python.module_source import ModuleSource

_PARSE_VALUE_SOURCE = '''\
def parse_value(value, categories, matcher):
    """Return None if missing, a number, or a category index. An unknown category is past the last."""
    index = MISSING_INDEX if value is None or value != value else matcher.find_index(str(value))
    if index == MISSING_INDEX:
        return None
    if not categories:
        return value
    return len(categories) if index is None else index'''
_VECTORIZE_SOURCE = '''\
def vectorize(text, term_indices, ngrams, idf):
    """Return each term's count in text or, with idf, its sublinear tf-idf in a vector of unit length."""
    terms = split_terms("" if text is None or text != text else str(text), ngrams)
    values = Counter(term_indices[term] for term in terms if term in term_indices)
    if idf:
        values = {index: (1 + math.log(count)) * idf[index] for index, count in values.items()}
        norm = math.hypot(*values.values())
        values = {index: value / norm for index, value in values.items()}
    vector = [0] * len(term_indices)
    for index, value in values.items():
        vector[index] = value
    return vector'''


def add_preprocessing(model: Model, module: ModuleSource) -> None:
    if isinstance(model.schema.features, NumberedFeatures) or model.pipeline.find_step(ColumnSelector):
        _add_sparse_parsing(model, module)
    else:
        _add_text_parsing(model.schema, module)
        _add_parsing(model.schema.features, module)
    for step in model.pipeline.drop_step(ColumnSelector).steps:
        add_transformer(step, module)


def _get_module_body(source_module: ModuleType) -> str:
    return inspect.getsource(source_module).split('"""', 2)[2].strip()


def _add_sparse_parsing(model: Model, module: ModuleSource) -> None:
    """Reduce the sample to the features that the model has weights for."""
    selector, features = model.pipeline.find_step(ColumnSelector), model.pipeline.get_step(Imputer).features
    module.sample_description = "is a dict with keys from FEATURES, where an absent one is 0, or a full row"
    module.add_constant(
        "FEATURES",
        features.to_array().tolist()
        if isinstance(features, NumberedFeatures)
        else [feature.name for feature in features],
    )
    module.add_constant("COLUMNS", selector.columns.tolist() if selector else range(len(features)))
    module.statements += [
        "if isinstance(sample, dict):",
        "    x = [sample.get(feature, 0) for feature in FEATURES]",
        "else:",
        "    x = [sample[column] for column in COLUMNS]",
        "x = [None if value != value else value for value in x]",
    ]


def _add_text_parsing(schema: Schema, module: ModuleSource) -> None:
    """Set the texts aside for the encoder, so that the steps before it see only numbers."""
    if not schema.text_indices:
        return
    if len(schema.features) == 1:
        module.sample_description = "is a text"
        module.statements.append("texts = [sample] if sample is None or isinstance(sample, str) else sample")
    else:
        module.statements.append("texts = sample")
    module.statements.append("sample = [0 if j in TERMS else value for j, value in enumerate(texts)]")


def _add_parsing(features: Sequence[Feature], module: ModuleSource) -> None:
    module.add_constant("FEATURES", [feature.name for feature in features])
    categories = [[] if feature.is_text else list(feature.categories) for feature in features]
    if not any(categories) and not any(feature.missing_tokens for feature in features):
        module.statements.append("x = [None if value != value else value for value in sample]")
        return
    module.definitions += [_get_module_body(matching), _PARSE_VALUE_SOURCE]
    module.add_constant("CATEGORIES", categories)
    module.add_constant("EXTRA_MISSING_TOKENS", [list(feature.missing_tokens) for feature in features])
    module.constants.append("MATCHERS = list(map(CategoryMatcher, CATEGORIES, EXTRA_MISSING_TOKENS))")
    module.statements.append(
        "x = [parse_value(*cell) for cell in zip(sample, CATEGORIES, MATCHERS, strict=True)]"
    )


@singledispatch
def add_transformer(transformer: Transformer, module: ModuleSource) -> None:
    raise NotImplementedError(f"{type(transformer).__name__} has no Python form")


@add_transformer.register
def _add_imputer(imputer: Imputer, module: ModuleSource) -> None:
    module.add_constant("FILL_VALUES", [module.to_literal(value) for value in imputer.fill_values.tolist()])
    module.statements += [
        "x = [fill if value is None else value for value, fill in zip(x, FILL_VALUES, strict=True)]",
        f"x = [{module.format_conversion('value')} for value in x]",
    ]


@add_transformer.register
def _add_one_hot_encoder(encoder: OneHotEncoder, module: ModuleSource) -> None:
    if not encoder.coded_features:
        return
    columns = zip(
        encoder.source_columns.tolist(), encoder.category_values.tolist(), encoder.is_indicator, strict=True
    )
    inputs = [
        (feature, value if is_indicator else None)
        for feature, value, is_indicator in columns
        if feature not in encoder.vectorizers
    ]
    module.add_constant("INPUTS", inputs)
    module.statements.append(
        "x = [x[j] if category is None else int(x[j] == category) for j, category in INPUTS]"
    )
    if encoder.vectorizers:
        _add_vectorizers(encoder, module)


def _add_vectorizers(encoder: OneHotEncoder, module: ModuleSource) -> None:
    module.imports += ["import math", "from collections import Counter"]
    module.definitions += [_get_module_body(words), _VECTORIZE_SOURCE]
    vocabularies = {index: vectorizer.vocabulary for index, vectorizer in encoder.vectorizers.items()}
    module.add_constant(
        "TERMS", {index: vocabulary.term_indices for index, vocabulary in vocabularies.items()}
    )
    module.add_constant(
        "IDF",
        {
            index: None if vocabulary.idf is None else vocabulary.idf.tolist()
            for index, vocabulary in vocabularies.items()
        },
    )
    for index, vocabulary in vocabularies.items():
        start = encoder.get_output_columns(index).start
        arguments = f"texts[{index}], TERMS[{index}], {vocabulary.ngrams}, IDF[{index}]"
        module.statements.append(f"x[{start}:{start}] = vectorize({arguments})")


@add_transformer.register
def _add_polynomial_features(polynomial: PolynomialFeatures, module: ModuleSource) -> None:
    module.add_constant("PAIRS", list(polynomial.pairs))
    module.statements.append("x += [x[first] * x[second] for first, second in PAIRS]")


@add_transformer.register
def _add_scaler(scaler: StandardScaler, module: ModuleSource) -> None:
    module.add_constant("MEANS", scaler.mean_.tolist())
    module.add_constant("SCALES", scaler.scale_.tolist())
    module.statements.append("x = [(value - mean) / scale for value, mean, scale in zip(x, MEANS, SCALES)]")
