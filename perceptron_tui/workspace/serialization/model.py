"""Serializes a trained model."""

from fractions import Fraction
from functools import singledispatch
from typing import Any

import numpy as np
from msgspec import ValidationError

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.config.updates import parse_option
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.enums import Activation
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.core.models.kernel import KernelModel
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.mlp import MlpModel
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.core.models.voted import VotedModel
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.scale import StandardScaler
from perceptron_tui.workspace.serialization.documents import (
    KernelDocument,
    MlpDocument,
    ModelDocument,
    OutputCodingDocument,
    VotedDocument,
    require_valid,
)
from perceptron_tui.workspace.serialization.pipeline import (
    MAX_INLINE_VALUES,
    deserialize_pipeline,
    serialize_pipeline,
)
from perceptron_tui.workspace.serialization.schema import (
    deserialize_decision_list,
    deserialize_schema,
    serialize_decision_list,
    serialize_schema,
)

type _SerializedTerms = tuple[KernelDocument | MlpDocument | VotedDocument | None, dict[str, Array]]


def serialize_model(model: Model) -> tuple[ModelDocument, dict[str, Array]]:
    coding, weights = model.output_coding, model.weights
    terms, arrays = _serialize_terms(model)
    pipeline_fields, pipeline_arrays = serialize_pipeline(model.pipeline)
    arrays |= pipeline_arrays
    if not weights.is_exact and weights.values.size > MAX_INLINE_VALUES:
        arrays["units"] = weights.values
    document = ModelDocument(
        schema=serialize_schema(model.schema),
        **pipeline_fields,
        output_coding=OutputCodingDocument(
            coding.kind,
            coding.unit_names,
            coding.fires_at_zero,
            serialize_decision_list(coding.decision_list),
            coding.classes,
            coding.trained_threshold,
            coding.has_probabilities,
            None if coding.cutoff is None else format_exact_number(coding.cutoff),
        ),
        parameters=None if "units" in arrays else weights.values.tolist(),
        denominator=model.weights.denominator,
        kernel=terms if isinstance(terms, KernelDocument) else None,
        voted=terms if isinstance(terms, VotedDocument) else None,
        mlp=terms if isinstance(terms, MlpDocument) else None,
    )
    return document, arrays


@singledispatch
def _serialize_terms(model: Model) -> _SerializedTerms:
    """Return what a kind of model needs, beyond its weights, to compute its terms from its inputs."""
    raise NotImplementedError(f"{type(model).__name__} has no saved form")


@_serialize_terms.register
def _serialize_linear_terms(model: LinearModel) -> _SerializedTerms:
    return None, {}


@_serialize_terms.register
def _serialize_kernel_terms(model: KernelModel) -> _SerializedTerms:
    arrays = {"stored": model.support_vectors}
    if model.scaler:
        arrays |= {"centre": model.scaler.mean_, "spread": model.scaler.scale_}
    return KernelDocument(str(model.gamma), model.degree), arrays


@_serialize_terms.register
def _serialize_mlp_terms(model: MlpModel) -> _SerializedTerms:
    arrays = {f"hidden{index}": layer.values for index, layer in enumerate(model.hidden_layers)}
    return MlpDocument(model.activation, len(arrays)), arrays


@_serialize_terms.register
def _serialize_voted_terms(model: VotedModel) -> _SerializedTerms:
    return VotedDocument(model.voter_denominator), {"voters": model.voters}


def _deserialize_voted_model(
    document: VotedDocument, voters: Array, common_fields: dict[str, Any]
) -> VotedModel:
    model = VotedModel(**common_fields, voters=voters, voter_denominator=document.denominator)
    expected_shape = (model.weights.term_count, len(model.input_names) + 1)
    is_valid = voters.dtype == np.float64 and voters.shape == expected_shape and np.isfinite(voters).all()
    require_valid(is_valid, "`voters` does not match the model's inputs")
    return model


def _deserialize_hidden_layers(
    document: MlpDocument, arrays: dict[str, Array], input_count: int
) -> tuple[WeightMatrix, ...]:
    require_valid(document.activation is not Activation.AUTO, "`activation` must name a function")
    layers = []
    for index in range(document.hidden_layer_count):
        values = arrays[f"hidden{index}"]
        is_valid = values.dtype == np.float64 and values.shape[1:] == (input_count + 1,)
        require_valid(is_valid and np.isfinite(values).all(), f"`hidden{index}` is not a layer of this model")
        layers.append(WeightMatrix(values))
        input_count = len(values)
    return tuple(layers)


def deserialize_model(document: ModelDocument, arrays: dict[str, Array]) -> Model:
    schema = deserialize_schema(document.schema)
    common_fields: dict[str, Any] = {
        "weights": _deserialize_weights(document, arrays),
        "output_coding": _deserialize_output_coding(document.output_coding, schema),
        "pipeline": deserialize_pipeline(document, schema, arrays),
        "schema": schema,
    }
    model: Model
    if document.kernel:
        model = _deserialize_kernel_model(document.kernel, arrays, common_fields)
    elif document.voted:
        model = _deserialize_voted_model(document.voted, arrays["voters"], common_fields)
    elif document.mlp:
        input_names = common_fields["pipeline"].get_feature_names_out(schema.feature_names)
        hidden_layers = _deserialize_hidden_layers(document.mlp, arrays, len(input_names))
        model = MlpModel(**common_fields, hidden_layers=hidden_layers, activation=document.mlp.activation)
    else:
        model = LinearModel(**common_fields)
    expected_shape = (model.output_coding.unit_count, len(model.term_names) + 1)
    require_valid(model.weights.values.shape == expected_shape, "`units` does not match the model's inputs")
    return model


def _deserialize_kernel_model(
    document: KernelDocument, arrays: dict[str, Array], common_fields: dict[str, Any]
) -> KernelModel:
    model = KernelModel(
        **common_fields,
        support_vectors=arrays["stored"],
        gamma=Fraction(document.gamma),
        degree=document.degree,
        scaler=StandardScaler(arrays["centre"], arrays["spread"]) if "centre" in arrays else None,
    )
    input_count = len(model.input_names)
    for name, dimension_count in (("stored", 2), ("centre", 1), ("spread", 1)):
        if name in arrays:
            array = arrays[name]
            is_valid = array.ndim == dimension_count and array.shape[-1] == input_count
            require_valid(
                is_valid and array.dtype.kind in "iuf", f"`{name}` does not match the model's inputs"
            )
    return model


def _deserialize_weights(document: ModelDocument, arrays: dict[str, Array]) -> WeightMatrix:
    if document.denominator:
        values = np.array(document.parameters, object)
        require_valid(
            all(type(value) is int for value in values.flat), "`units` must be a matrix of integers"
        )
    else:
        values = np.array(arrays["units"] if document.parameters is None else document.parameters, float)
        require_valid(np.isfinite(values).all(), "`units` must be finite")
    return WeightMatrix(values, document.denominator)


def _deserialize_output_coding(document: OutputCodingDocument, schema: Schema) -> OutputCoding:
    decision_list = deserialize_decision_list(document.decision_list, schema)
    coding = OutputCoding(
        document.kind,
        document.unit_names,
        document.fires_at_zero,
        decision_list,
        document.classes,
        document.threshold,
        document.has_probabilities,
    )
    if coding.uses_argmax:
        mapped_unit_count = sum(index < len(schema.classes) for index in coding.classes)
    else:
        mapped_unit_count = len(decision_list.unit_names if decision_list else schema.classes)
    require_valid(mapped_unit_count == coding.unit_count, "`readout` does not match the classes")
    try:
        return coding.with_cutoff(parse_option("cutoff", document.cutoff))
    except InputError as error:
        raise ValidationError(f"`readout` is invalid: {error}") from None
