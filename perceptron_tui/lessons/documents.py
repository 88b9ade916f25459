"""The tables of a lesson file. A field that is a `dict` is converted separately, to name its keys."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from perceptron_tui.core import limits
from perceptron_tui.core.data.point_clouds import PointCloudKind
from perceptron_tui.core.data.synthetic import LineOrientation
from perceptron_tui.lessons.gates import Gate

MAX_STEPS = 100
MAX_TITLE_LENGTH = 200
MAX_STEP_LENGTH = 1_000
MAX_TEXT_LENGTH = 20_000
MAX_GATE_INPUTS = 12
MAX_GENERATED_SAMPLES = 100_000

type Table = dict[str, Any]
type Cell = str | int | float | bool
# A row as text has commas between its cells.
type Row = str | list[Cell]
type Name = str | int
type Position = Annotated[int, Meta(ge=1)]
type SampleCount = Annotated[int, Meta(ge=1, le=MAX_GENERATED_SAMPLES)]
type Seed = Annotated[int, Meta(ge=0, le=limits.MAX_SEED)]


class LessonDocument(Struct):
    title: Annotated[str, Meta(min_length=1, max_length=MAX_TITLE_LENGTH)]
    data: Table
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)] = ""
    settings: Table = {}
    steps: Annotated[list[Table], Meta(max_length=MAX_STEPS)] = []
    pretrained: bool = False
    based_on: str = ""


class StepDocument(Struct):
    """A goal as text is short for a table that sets that one condition to true."""

    text: Annotated[str, Meta(min_length=1, max_length=MAX_STEP_LENGTH)]
    goal: str | Table | None = None
    note: Annotated[str, Meta(max_length=MAX_STEP_LENGTH)] = ""


class FileData(Struct):
    """The fields after `path` are those of `ReadOptions`."""

    path: str
    labels: str | None = None
    shape: tuple[Position, Position] | None = None
    label: Name | list[Name] = []
    features: Name | list[Name] = []
    classes: Name | list[Name] = []
    categorical: Name | list[Name] = []
    text: Name | list[Name] = []
    exclude: Name | list[Name] = []
    missing: Name | list[Name] = []


class InlineData(Struct, omit_defaults=True):
    shape: Annotated[list[Position], Meta(max_length=2)] = []
    features: list[str] = []
    text: list[str] = []
    categories: dict[str, list[Name]] = {}
    label: str = "class"
    classes: list[Name] = []
    outputs: list[str] = []
    named_rows: bool = False
    test_rows: list[Position] = []
    true_rule: Table | None = None
    decision_list: Table | None = None
    generator: Table | None = None
    rows: list[Row] = []


class DecisionListDocument(Struct):
    """`order` lists the names of `units` by priority, and `classes` has one more entry, for no unit."""

    units: Annotated[list[str], Meta(min_length=1)]
    order: list[str]
    classes: list[Name]


class CountRule(Struct):
    """`classes` are in descending order of the count of ones."""

    cutoffs: list[int]
    classes: list[Name] = []
    labels_only: bool = False


class LinesRule(Struct):
    orientation: LineOrientation


class MasksRule(Struct):
    masks: Annotated[list[Annotated[list[Position], Meta(min_length=1)]], Meta(min_length=1)]


class GateGenerator(Struct):
    gate: Gate
    inputs: Annotated[int, Meta(ge=1, le=MAX_GATE_INPUTS)] = 2


class PointsGenerator(Struct):
    kind: PointCloudKind
    size: SampleCount = 60
    noise: Annotated[float, Meta(ge=0, le=1)] = 0.1
    seed: Seed = 0


class BitsGenerator(Struct):
    size: SampleCount = 200
    seed: Seed = 0
    uniform: bool = False


class DigitsGenerator(Struct):
    pass
