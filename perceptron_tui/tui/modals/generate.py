"""Forms that generate data: points in the plane, a gate's truth table, or bit strings."""

from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from functools import partial

from perceptron_tui.core import limits
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth
from perceptron_tui.core.data.point_clouds import PointCloudKind, generate_point_cloud
from perceptron_tui.core.data.synthetic import create_bit_counter, resample_bits
from perceptron_tui.core.enums import Initializer
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_integer, parse_number
from perceptron_tui.core.text import quote_text
from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.lessons.gates import Gate, build_truth_table
from perceptron_tui.lessons.guide import Guide
from perceptron_tui.lessons.reader import load_lesson
from perceptron_tui.tui.modals.fields import (
    ChoiceField,
    FormField,
    FormValues,
    TextField,
    create_integer_field,
)
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.workspace.initial_weights import SUPPORTED_MODEL_KINDS, initialize_from_model
from perceptron_tui.workspace.session import Session
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.tui.app import PerceptronApp

MAX_POINT_COUNT = 100_000
MAX_BIT_STRING_COUNT = 200_000
DEFAULT_BIT_STRING_COUNT = 2000
GATE_INPUT_COUNTS = ("2", "3", "4")
# The start weights of the third and fourth input, which a gate's lesson does not have.
EXTRA_GATE_WEIGHTS = (Fraction("0.2"), Fraction("-0.6"))


class GateWeights(StrEnum):
    KEEP = "keep"
    FRESH = "fresh"


class BitSampling(StrEnum):
    EVEN = "even"
    UNIFORM = "uniform"


_POINT_CLOUD_TITLES: dict[str, str] = {
    PointCloudKind.SEPARABLE: "Separable by a line",
    PointCloudKind.BLOBS: "Blobs of three classes",
    PointCloudKind.XOR: "XOR quadrants",
    PointCloudKind.CIRCLES: "Circles",
    PointCloudKind.MOONS: "Moons",
    PointCloudKind.SPIRAL: "Spiral",
}
_GATE_WEIGHT_TITLES: dict[str, str] = {
    GateWeights.KEEP: "Keep: retrain the current model",
    GateWeights.FRESH: "Fresh: the lesson's start weights",
}
_SAMPLING_TITLES: dict[str, str] = {
    BitSampling.EVEN: "Even over the count of ones",
    BitSampling.UNIFORM: "Uniform over all inputs",
}
_BITS_VARIANT_TITLES = {
    "extremes": "Extremes: mostly ones, zeros, or other",
    "fifteen": "Fifteen: more, exactly or fewer",
    "ladder": "Ladder: 21 units count the ones",
    "single": "Single: one unit fails at the job",
}
_SEED = create_integer_field("seed", "Seed", 0, "The same seed gives the same samples.", 0, limits.MAX_SEED)


def _parse_noise(text: str) -> float:
    noise = parse_number(text)
    if not 0 <= noise <= 1:
        raise InputError(f"{quote_text(text)} must be from 0 to 1")
    return float(noise)


def create_points_modal() -> FormModal[Workspace]:
    kind_help = "XOR, circles, moons and the spiral need a curve: try a hidden layer."
    kind = ChoiceField("kind", "Kind", PointCloudKind.SEPARABLE, kind_help, _POINT_CLOUD_TITLES)
    size = create_integer_field("size", "Samples", 60, f"From 4 to {MAX_POINT_COUNT:,}.", 4, MAX_POINT_COUNT)
    noise = TextField("noise", "Noise", "0.1", "From 0, a clear gap, to 1.", _parse_noise)

    def build_workspace(values: FormValues) -> Workspace:
        chosen_kind = PointCloudKind(values["kind"])
        dataset = generate_point_cloud(chosen_kind, size.read(values), noise.read(values), _SEED.read(values))
        return Workspace(chosen_kind.value, dataset, TrainingConfig())

    return FormModal("Generate points", [kind, size, noise, _SEED], build_workspace)


def open_points_form(app: PerceptronApp) -> None:
    app.open_modal(create_points_modal(), partial(app.session.replace_data, "generating points"))


def _get_variant(session: Session, lesson_name: str) -> str:
    """Return the session's variant of the lesson, or the default variant."""
    variants = LESSONS[lesson_name].variants
    variant = session.workspace.lesson.lower().partition(":")[2]
    return variant if variant in variants else variants[0]


def open_gate_form(app: PerceptronApp) -> None:
    session = app.session
    model = session.compatible_model
    if model and (model.kind not in SUPPORTED_MODEL_KINDS or session.config.uses_kernel):
        model = None

    def change_gate(values: FormValues) -> None:
        gate, input_count = Gate(values["gate"]), int(values["inputs"])
        source = f"gates:{gate}"
        lesson = load_lesson(source)
        initial_weights = (*lesson.config.get_option_value("init"), *EXTRA_GATE_WEIGHTS)[:input_count]
        defaults = replace(lesson.config, initial_weights=initial_weights)
        defaults = update_config(defaults, {"hidden": session.config.hidden_sizes})
        guide = session.workspace.guide
        # The steps stay if the current one asks for a gate. Those of a lesson describe two inputs.
        if not (guide.pending_goal and guide.pending_goal.gate):
            guide = Guide(lesson.steps if input_count == 2 else (), hidden=guide.hidden)
        config = replace(
            session.config, initial_weights=defaults.initial_weights, initial_biases=defaults.initial_biases
        )
        if model and values["start"] == GateWeights.KEEP:
            has_same_shape = (
                len(model.schema.features) == input_count and len(model.output_coding.unit_names) == 1
            )
            hidden_sizes = tuple(len(layer.values) for layer in model.layers[:-1])
            if has_same_shape and hidden_sizes == config.hidden_sizes:
                config = initialize_from_model(config, model)
        session.apply_edit(
            "changing the gate",
            dataset=build_truth_table(gate, input_count),
            config=config,
            title=lesson.title,
            text=lesson.text,
            lesson=source,
            guide=guide,
            is_pretrained=False,
            # The command line has no name for a gate with more inputs.
            source_arguments=(source,) if input_count == 2 else (),
        )

    variant = _get_variant(session, "gates")
    gate_titles = {gate.value: gate.upper() for gate in Gate}
    input_count = str(session.dataset.x.shape[1])
    fields = [
        ChoiceField("gate", "Gate", variant if variant in Gate else "xor", choices=gate_titles),
        ChoiceField(
            "inputs",
            "Inputs",
            input_count if input_count in GATE_INPUT_COUNTS else GATE_INPUT_COUNTS[0],
            choices={count: count for count in GATE_INPUT_COUNTS},
        ),
    ]
    if model:
        fields.append(ChoiceField("start", "Weights", GateWeights.KEEP, choices=_GATE_WEIGHT_TITLES))
    app.push_screen(FormModal("Gate", fields, change_gate))


def _parse_cutoffs(text: str) -> tuple[int, ...]:
    return tuple(parse_integer(part, 0, limits.MAX_BIT_WIDTH) for part in text.replace(",", " ").split())


class _BitFields:
    """The fields that describe a bit counter and its samples."""

    def __init__(self, sample_count: int, width: int, cutoffs: tuple[int, ...], count_help: str) -> None:
        self.count = create_integer_field(
            "count", "Samples", sample_count, count_help, 1, MAX_BIT_STRING_COUNT
        )
        self.sampling = ChoiceField(
            "spread",
            "Sampling",
            BitSampling.EVEN,
            "Uniform sampling draws few inputs with very many or very few ones.",
            _SAMPLING_TITLES,
        )
        self.width = create_integer_field(
            "width", "Bits", width, f"From 2 to {limits.MAX_BIT_WIDTH}.", 2, limits.MAX_BIT_WIDTH
        )
        self.cutoffs = TextField(
            "cutoffs",
            "Cut-offs",
            ", ".join(map(str, cutoffs)),
            "One unit for each; it fires on more ones than that.",
            _parse_cutoffs,
        )

    def list_fields(self) -> list[FormField]:
        return [self.count, _SEED, self.sampling, self.width, self.cutoffs]

    def create_dataset(self, values: FormValues) -> Dataset:
        return create_bit_counter(self.width.read(values), self.cutoffs.read(values))

    def resample(self, dataset: Dataset, values: FormValues) -> Dataset:
        stratify = values[self.sampling.name] == BitSampling.EVEN
        return resample_bits(dataset, self.count.read(values), _SEED.read(values), stratify)


def create_bits_modal() -> FormModal[Workspace]:
    fields = _BitFields(200, 8, (3,), "Random bit strings, labelled by their count of ones.")

    def build_workspace(values: FormValues) -> Workspace:
        dataset = fields.resample(fields.create_dataset(values), values)
        return Workspace(f"{dataset.x.shape[1]} bits", dataset, TrainingConfig())

    return FormModal("New bit strings", fields.list_fields(), build_workspace)


def open_bits_form(app: PerceptronApp) -> None:
    session, dataset = app.session, app.session.dataset
    assert isinstance(dataset.ground_truth, BitCountGroundTruth)
    width, cutoffs = dataset.x.shape[1], dataset.ground_truth.cutoffs
    fields = _BitFields(
        len(dataset) or DEFAULT_BIT_STRING_COUNT, width, cutoffs, "These replace the current samples."
    )
    variant_help = "Another variant opens as its own lesson."
    variant = ChoiceField(
        "variant", "Variant", _get_variant(session, "bits"), variant_help, _BITS_VARIANT_TITLES
    )

    def generate_samples(values: FormValues) -> str:
        """Return the chosen variant. Another variant than the current one overrides the other fields."""
        if values["variant"] != variant.value:
            return values["variant"]
        if (fields.width.read(values), fields.cutoffs.read(values)) == (width, cutoffs):
            session.apply_edit("generating samples", dataset=fields.resample(dataset, values))
        else:
            session.apply_edit(
                "generating samples",
                dataset=fields.resample(fields.create_dataset(values), values),
                config=replace(session.config, initial_weights=Initializer.ZEROS, initial_biases=()),
                text="",
                guide=Guide(),
            )
        return variant.value

    def open_other_variant(chosen_variant: str) -> None:
        if chosen_variant != variant.value:
            app.open_source(f"bits:{chosen_variant}")

    modal = FormModal("Generate samples", [*fields.list_fields(), variant], generate_samples)
    app.open_modal(modal, open_other_variant)
