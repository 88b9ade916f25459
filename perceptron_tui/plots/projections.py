"""Ways to lay samples out in two dimensions.

With more than two inputs, a plane through them is only a slice: a sample is not on it, so may be drawn in
the region of another class. The projections that are made from scores put each sample in the region of its
own prediction.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.plots.axis import Tick
from perceptron_tui.plots.planes import Plane, convert_inputs, slice_model
from perceptron_tui.plots.plot_sample import PlotSample
from perceptron_tui.plots.regions import (
    NO_CLASS,
    BandRegions,
    ClassBands,
    LinearRegions,
    RegionMap,
    get_class_codes,
)

# The fraction of its band that the samples of one predicted class spread over.
BAND_FILL = 0.9
GOLDEN_RATIO = 1.618034


@dataclass(frozen=True, eq=False)
class Projection:
    """`project` maps (samples, inputs) and (samples, units) scores to (samples, 2) points.

    `plane` is set if points map back to inputs, and `y_ticks` if the y axis lists classes.
    """

    titles: tuple[str, str]
    project: Callable[[FloatArray, FloatArray], FloatArray]
    regions: RegionMap | None
    plane: Plane | None = None
    y_ticks: tuple[Tick, ...] | None = None


def project_on_plane(sample: PlotSample, model: Model | None, plane: Plane, unit: int) -> Projection:
    regions = slice_model(model, sample, plane, unit) if model and not sample.is_reduced else None
    return Projection(plane.titles, lambda inputs, scores: plane.project(inputs), regions, plane)


def project_on_score(sample: PlotSample, model: Model, unit: int) -> Projection:
    """x is one unit's score or, where units compete, its lead over the best of the others."""
    coding = model.output_coding
    direction, y_title = sample.components[0], "component 1"
    if model.is_linear_in_features and not sample.is_reduced:
        weights = convert_inputs(
            model.weights.coef_[[unit]], model.pipeline.get_step(OneHotEncoder), sample.encoder
        )
        direction, y_title = sample.compute_orthogonal_direction(weights[0]), "across w"

    def project(inputs: FloatArray, scores: FloatArray) -> FloatArray:
        x = scores[:, unit]
        if coding.uses_argmax:
            x = x - np.delete(scores, unit, axis=1).max(axis=1)
        return np.column_stack([x, (inputs - sample.mean) @ (direction / sample.scale)])

    codes = (NO_CLASS, NO_CLASS)
    if coding.uses_argmax:
        codes = (NO_CLASS, coding.classes[unit])
    elif coding.decision_list is None:
        codes = (0, 1)
    elif coding.unit_count == 1:
        codes = (coding.decision_list.classes[1], coding.decision_list.classes[0])
    x_title = f"{'lead' if coding.uses_argmax else 'score'} of {coding.unit_names[unit]}"
    edge = 0.0 if coding.uses_argmax else coding.threshold
    return Projection((x_title, y_title), project, BandRegions((edge,), codes))


def project_on_predictions(sample: PlotSample, model: Model) -> Projection:
    """For a model whose class depends on several units."""
    coding, names = model.output_coding, model.output_coding.unit_names
    if coding.uses_argmax and coding.unit_count == 3:
        # Adding a constant to every score changes no prediction, so two differences decide it.
        return Projection(
            (f"{names[1]} − {names[0]}", f"{names[2]} − {names[0]}"),
            lambda inputs, scores: scores[:, 1:] - scores[:, :1],
            LinearRegions(np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]), coding, 0),
        )
    if coding.unit_count == 2:
        return Projection(
            (f"score of {names[0]}", f"score of {names[1]}"),
            lambda inputs, scores: scores,
            LinearRegions(np.array([[1.0, 0, 0], [0, 1, 0]]), coding, 0),
        )
    return _project_on_bands(sample, model)


def _project_on_bands(sample: PlotSample, model: Model) -> Projection:
    """Each predicted class has a band, and x is how far the scores are from another prediction."""
    coding, class_names = model.output_coding, sample.dataset.schema.classes
    classes = np.unique(coding.decision_list.classes if coding.decision_list else coding.classes)
    projector = sample.components[0] / sample.scale
    sorted_positions = np.sort(sample.inputs @ projector)

    def project(inputs: FloatArray, scores: FloatArray) -> FloatArray:
        bands = np.searchsorted(classes, get_class_codes(coding.decode(scores), 0))
        # Multiples of the golden ratio spread samples evenly across a band, in a stable order.
        offsets = np.searchsorted(sorted_positions, inputs @ projector) * GOLDEN_RATIO % 1 - 0.5
        margins = coding.compute_margins(scores)
        return np.column_stack([margins, len(classes) - bands - 0.5 + BAND_FILL * offsets])

    # The first class is at the top.
    regions = ClassBands(tuple(classes[::-1].tolist()))
    ticks = tuple(Tick(band + 0.5, class_names[code]) for band, code in enumerate(regions.codes))
    return Projection(("margin", "predicted class"), project, regions, y_ticks=ticks)
