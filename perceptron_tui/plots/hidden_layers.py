"""Charts of what a network's hidden units compute. Each views one layer as a linear model of its inputs."""

import math
from dataclasses import replace

import numpy as np

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.mlp import MlpModel
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.pipeline import Pipeline
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.plots.images import ImageChart
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.scatter import ScatterChart, ScatterOptions, View, build_scatter_chart
from perceptron_tui.plots.weights import build_weight_maps

MAX_HIDDEN_SPACE_POINTS = 400
MAX_HIDDEN_SPACE_VALUES = 60_000
# With more output units, no plane shows every boundary, and the principal components show the clusters.
MAX_PROJECTED_UNITS = 3


def build_hidden_space_chart(
    dataset: Dataset, model: MlpModel, unit: int = 0, current_row: int | None = None
) -> ScatterChart:
    """Return the samples as outputs of the last hidden layer, where the output units' boundary is flat."""
    rows = get_plot_sample(dataset).rows
    max_count = min(MAX_HIDDEN_SPACE_POINTS, MAX_HIDDEN_SPACE_VALUES // model.weights.term_count)
    rows = rows[:: math.ceil(len(rows) / max_count)]
    if current_row is not None:
        rows = np.union1d(rows, [current_row])
    features = tuple(map(Feature, model.term_names))
    schema = replace(dataset.schema, features=features, shape=())
    hidden_outputs = model.compute_terms(model.pipeline.transform(dataset.x[rows]))
    output_layer = LinearModel(
        weights=model.weights,
        output_coding=model.output_coding,
        pipeline=Pipeline((Imputer(features, np.zeros(len(features))), OneHotEncoder(features))),
        schema=schema,
    )
    shows_clusters = model.output_coding.unit_count > MAX_PROJECTED_UNITS and len(features) > 2
    options = ScatterOptions(
        view=View.COMPONENTS if shows_clusters else None,
        unit=unit,
        current_row=None if current_row is None else int(np.searchsorted(rows, current_row)),
    )
    hidden_dataset = Dataset(schema, hidden_outputs, dataset.labels[rows])
    chart = build_scatter_chart(hidden_dataset, output_layer, options, "As the hidden layer sees them")
    notes = [chart.note, f"{len(rows):,} of {len(dataset):,} rows" if len(rows) < len(dataset) else ""]
    chart = replace(chart, note=" · ".join(filter(None, notes)))
    return replace(chart, regions=None, note=notes[1]) if shows_clusters else chart


def build_hidden_unit_maps(model: MlpModel, unit: int, page_length: int) -> ImageChart:
    """Return heat maps of page_length units of the first layer, on an image. The page includes unit."""
    names = tuple(map(format_feature_name, model.layer_unit_names[0]))
    first_layer = LinearModel(
        weights=model.hidden_layers[0],
        output_coding=OutputCoding(CodingKind.MULTILABEL, names),
        pipeline=model.pipeline,
        schema=model.schema,
    )
    start = unit // page_length * page_length
    units = range(start, min(len(names), start + page_length))
    title = f"Weights of the hidden units · {start + 1} to {units.stop} of {len(names)}"
    return build_weight_maps(first_layer, units, title=title)
