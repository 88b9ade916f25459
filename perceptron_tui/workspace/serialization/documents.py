"""The structure of `workspace.json`. Each `name=` pins a key that differs from its field."""

from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, field

from perceptron_tui.core.config.fields import MAX_NGRAMS
from perceptron_tui.core.data.recoding import LabelRecoding
from perceptron_tui.core.data.schema import PercentConvention
from perceptron_tui.core.enums import Activation, WeightSelection
from perceptron_tui.core.limits import MAX_ROWS
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.lessons.guide import Guide
from perceptron_tui.workspace.screen_name import ScreenName

type Count = Annotated[int, Meta(ge=0)]
type RowCount = Annotated[int, Meta(ge=0, le=MAX_ROWS)]
type PositiveCount = Annotated[int, Meta(gt=0)]


class ExternalArrayDocument(Struct):
    """Each of `splices` is (start, stop, the name of the array whose rows replace that range)."""

    base_name: str = field(name="base")
    splices: tuple[tuple[Count, Count, str], ...] = ()


class ManifestDocument(Struct):
    """The keys that describe the archive. They share one JSON object with those of `WorkspaceDocument`."""

    format: str
    version: PositiveCount
    array_names: tuple[str, ...] = field(name="arrays")
    external_arrays: dict[str, ExternalArrayDocument] = {}


class FeatureDocument(Struct):
    name: str
    categories: tuple[str, ...]
    missing_tokens: tuple[str, ...] = ()
    percent_convention: PercentConvention = PercentConvention.AS_STORED
    is_text: bool = False


class SchemaDocument(Struct):
    """Sparse data may have, instead of `features`, (start, stop) ranges of the numbers in x1, x2, ..."""

    features: tuple[FeatureDocument, ...]
    classes: tuple[str, ...]
    label_name: str = field(name="label")
    is_multilabel: bool = field(name="outputs")
    shape: Annotated[tuple[PositiveCount, ...], Meta(max_length=2)]
    source_columns: tuple[str, ...] = field(name="columns")
    feature_ranges: tuple[tuple[Count, Count], ...] = ()
    label_recoding: LabelRecoding = LabelRecoding()


class DecisionListDocument(Struct):
    unit_names: tuple[str, ...] = field(name="units")
    unit_order: tuple[Count, ...] = field(name="order")
    classes: tuple[Count, ...]


class GroundTruthDocument(Struct, omit_defaults=True):
    """Exactly one of the fields is set."""

    cutoffs: tuple[Count, ...] | None = None
    masks: tuple[tuple[Count, ...], ...] | None = None


class OutputCodingDocument(Struct):
    """`cutoff` is a number as text, such as "0.3" or "1/3". It overrides `threshold`."""

    kind: CodingKind
    unit_names: tuple[str, ...] = field(name="names")
    fires_at_zero: bool
    decision_list: DecisionListDocument | None = field(name="chain")
    classes: tuple[Count, ...]
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.0
    has_probabilities: bool = False
    cutoff: str | None = None


class KernelDocument(Struct):
    """`gamma` is a fraction as text, such as "1/3"."""

    gamma: str
    degree: PositiveCount


class MlpDocument(Struct):
    """The hidden layers are the arrays `hidden0`, `hidden1` and so on, each (units, inputs + 1)."""

    activation: Activation
    hidden_layer_count: PositiveCount


class VotedDocument(Struct):
    """The voters are the array `voters`, to be divided by `denominator`."""

    denominator: PositiveCount


class ModelDocument(Struct):
    """`parameters` is (units, inputs + 1) with the bias last: integers over `denominator`, or floats.

    In a large model, `fill_values` and float `parameters` are None, and arrays have their keys as names.
    `ngrams` applies to its text features.
    """

    schema: SchemaDocument
    fill_values: list[float] | None = field(name="fills")
    product_pairs: tuple[tuple[Count, Count], ...] = field(name="pairs")
    output_coding: OutputCodingDocument = field(name="readout")
    parameters: list[list[int | float]] | None = field(name="units")
    denominator: PositiveCount | None
    kernel: KernelDocument | None
    voted: VotedDocument | None = None
    mlp: MlpDocument | None = None
    ngrams: Annotated[int, Meta(ge=1, le=MAX_NGRAMS)] = 1


class PairedTestDocument(Struct):
    shared_count: RowCount
    gain_count: RowCount
    loss_count: RowCount
    dropped_correct_count: RowCount
    dropped_incorrect_count: RowCount


class RunChangesDocument(Struct):
    relabelled_count: Count
    edited_count: Count
    deleted_count: Count
    added_count: Count
    is_reordered: bool
    has_other_columns: bool
    has_other_test_rows: bool
    paired_test: PairedTestDocument | None


class RunDocument(Struct):
    title: str
    config: dict[str, Any] = field(name="settings")
    sample_count: Count = field(name="samples")
    stop_reason: StopReason = field(name="stop")
    epoch_count: Count = field(name="epochs")
    update_count: Count = field(name="updates")
    weight_selection: WeightSelection = field(name="kept")
    updates_by_epoch: tuple[tuple[Count, Count], ...] = field(name="curve")
    train_accuracy: float | None
    test_accuracy: float | None
    baseline_accuracy: float | None = field(name="baseline")
    changes: RunChangesDocument | None


class ColumnLayoutDocument(Struct):
    feature_positions: tuple[Count, ...] = ()
    unused_positions: tuple[Count, ...] = ()
    label_positions: tuple[Count, ...] = ()
    is_label_inferred: bool = False
    shape: Annotated[tuple[PositiveCount, ...], Meta(max_length=2)] = ()
    shape_positions: tuple[Count, ...] = ()


class DatasetDocument(Struct):
    sample_count: Count = field(name="samples")
    schema: SchemaDocument
    decision_list: DecisionListDocument | None = field(name="chain")
    ground_truth: GroundTruthDocument | None = field(name="rule")
    row_names: tuple[str, ...]
    unused_columns: tuple[FeatureDocument, ...]
    layout: ColumnLayoutDocument
    excluded_classes: tuple[str, ...] | None


class WorkspaceDocument(Struct):
    """These keys share one JSON object with those of `DatasetDocument`.

    `fingerprint` is the hash of the last run's columns. Its table is the array `run_rows`.
    """

    title: str
    text: str
    lesson: str
    source_arguments: tuple[str, ...] = field(name="source")
    config: dict[str, Any] = field(name="settings")
    model: ModelDocument | None
    runs: tuple[RunDocument, ...]
    step: Count
    screen: ScreenName
    is_stale: bool = field(name="stale")
    is_refined: bool = field(name="refined")
    is_rewound: bool = field(name="rewound")
    is_edited: bool = field(name="edited")
    label_dtype: str | None
    fingerprint: Count | None = field(name="run_columns")
    guide: Guide
    is_pretrained: bool = field(name="pretrained")


def require_valid(condition: object, problem: str) -> None:
    """Reject a document whose parts have the right types, but contradict each other."""
    if not condition:
        raise ValidationError(problem)
