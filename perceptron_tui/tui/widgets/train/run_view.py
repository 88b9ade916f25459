"""What the Train screen shows of one snapshot: above all, which weights."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.enums import WeightSelection
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.plots.scatter import View, list_views
from perceptron_tui.plots.weights import has_weight_maps
from perceptron_tui.workspace.learning_curve import CurvePoint, LearningCurve
from perceptron_tui.workspace.snapshot import TrainingSnapshot
lazy from perceptron_tui.core.training.mlp_steps import NetworkPass, compute_network_pass

MAX_DIAGRAM_INPUTS = 6
# At a higher speed the previous boundary is indistinguishable, and the current sample's mark flickers.
MAX_FOLLOWED_STEPS_PER_SECOND = 50
SELECTED_WEIGHTS_TITLES = {
    WeightSelection.LAST: "Final weights",
    WeightSelection.AVERAGE: "Averaged weights",
    WeightSelection.POCKET: "Pocket weights",
    WeightSelection.VOTED: "Votes",
}


class ModelPicture(Enum):
    """The pictures of a model other than the scatter views."""

    ALL_WEIGHT_MAPS = auto()
    UNIT_WEIGHT_MAP = auto()
    UNIT_DIAGRAM = auto()
    DUAL_FORM = auto()


type Picture = ModelPicture | View


@dataclass(frozen=True)
class RunView:
    """A snapshot with the user's selections. `steps_per_second` is the selected speed.

    `selected_unit` indexes Model.unit_addresses, so in a network it may be a hidden unit.
    """

    snapshot: TrainingSnapshot
    steps_per_second: float
    selected_unit: int
    feature_pair: tuple[int, int]
    conflict_rows: tuple[int, ...]
    curve: LearningCurve | None
    curve_points: tuple[CurvePoint, ...]

    @property
    def unit(self) -> int:
        """The selected output unit, or the first if a hidden unit is selected."""
        return (
            self.selected_unit if self.selected_unit < self.snapshot.run.data.output_coding.unit_count else 0
        )

    @property
    def is_network(self) -> bool:
        return self.snapshot.current_model.kind is ModelKind.MLP

    @cached_property
    def network_pass(self) -> NetworkPass | None:
        """The forward and backward pass of `step_record`, in a network."""
        record = self.step_record
        return compute_network_pass(record, self.snapshot.run.resolved_config) if record else None

    @cached_property
    def shows_selected_weights(self) -> bool:
        """Whether `model` is the one that the run keeps, rather than the weights of the current step."""
        snapshot = self.snapshot
        if snapshot.is_finished:
            return True
        # Maps of the current weights change too much between frames to be read.
        is_averaged = snapshot.result.weight_selection is WeightSelection.AVERAGE
        return snapshot.is_playing and is_averaged and has_weight_maps(snapshot.current_model)

    @property
    def model(self) -> Model:
        """The model that every panel shows, and that the user's changes of weights start from."""
        return self.snapshot.result.model if self.shows_selected_weights else self.snapshot.current_model

    @property
    def weights_title(self) -> str:
        snapshot = self.snapshot
        if self.shows_selected_weights:
            return SELECTED_WEIGHTS_TITLES[snapshot.result.weight_selection]
        if snapshot.step == 0:
            return "Initial weights"
        return "Updated weights" if self.previous_model and not snapshot.is_playing else "Current weights"

    @property
    def step_record(self) -> StepRecord | None:
        """The step that led to `model`, unless steps are too fast to follow."""
        is_too_fast = self.snapshot.is_playing and self.steps_per_second > MAX_FOLLOWED_STEPS_PER_SECOND
        return None if self.shows_selected_weights or is_too_fast else self.snapshot.latest_step

    @property
    def previous_model(self) -> Model | None:
        record = self.step_record
        return record.model_before if record and record.model_after is not record.model_before else None

    @property
    def update_signs(self) -> list[int]:
        """For each unit, the sign of its change in `step_record`. It is empty if there is no record."""
        coefficients = self.step_record.coefficients if self.step_record else ()
        return [(coefficient > 0) - (coefficient < 0) for coefficient in coefficients]

    @property
    def input_deviations(self) -> FloatArray | None:
        return self.curve.input_deviations if self.curve else None

    @property
    def unit_names(self) -> tuple[str, ...]:
        return self.model.output_coding.unit_names

    @property
    def unit_count(self) -> int:
        return len(self.unit_names)

    @property
    def as_threshold(self) -> bool:
        return self.snapshot.run.config.uses_threshold

    @property
    def has_input_weights(self) -> bool:
        """Whether each output unit has one weight for each input."""
        return self.model.kind is ModelKind.LINEAR

    @property
    def has_diagram(self) -> bool:
        return self.has_input_weights and len(self.model.input_names) <= MAX_DIAGRAM_INPUTS

    def list_pictures(self) -> list[Picture]:
        """Return the pictures that apply to the model, the default first."""
        pictures: list[Picture] = []
        if self.snapshot.run.resolved_config.dual:
            pictures.append(ModelPicture.DUAL_FORM)
        if has_weight_maps(self.model):
            pictures.append(ModelPicture.ALL_WEIGHT_MAPS)
            if self.unit_count > 1:
                pictures.append(ModelPicture.UNIT_WEIGHT_MAP)
        pictures += list_views(self.snapshot.run.dataset, self.model)
        if self.has_diagram:
            pictures.append(ModelPicture.UNIT_DIAGRAM)
        return pictures
