"""A dataset prepared for a learner: split, preprocessed, and with its labels encoded as targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.defaults import resolve_config
from perceptron_tui.core.enums import OutlierHandling
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.evaluation.split import split_rows
from perceptron_tui.core.matrices import Matrix, get_mean_row_length, to_contiguous
from perceptron_tui.core.models.output_coding import OutputCoding, build_output_coding
from perceptron_tui.core.preprocessing.outliers import OutlierClipper
from perceptron_tui.core.preprocessing.pipeline import Pipeline, build_pipeline
from perceptron_tui.core.preprocessing.scale import StandardScaler
lazy from perceptron_tui.core.training.mlp_defaults import resolve_mlp_defaults


class InputCache:
    """Holds a preprocessed matrix. After `clear`, it calls compute_matrix when the matrix is next read."""

    def __init__(self, matrix: Matrix, compute_matrix: Callable[[], Matrix]) -> None:
        self.matrix = matrix
        self.column_count = matrix.shape[1]
        self.value_count = matrix.size
        self.mean_row_length = get_mean_row_length(matrix)
        self._compute_matrix = compute_matrix

    @cached_property
    def matrix(self) -> Matrix:
        return self._compute_matrix()

    def clear(self) -> None:
        vars(self).pop("matrix", None)


@dataclass(frozen=True, eq=False)
class PreparedData:
    """`x` and `targets` cover every row of `dataset`. `config` is resolved, and `pipeline` is fitted.

    `outlier_clipper` is applied before `pipeline` for training only, so that a model stays linear.
    """

    dataset: Dataset
    config: TrainingConfig
    train_rows: IntArray
    test_rows: IntArray
    outlier_clipper: OutlierClipper | None
    pipeline: Pipeline
    output_coding: OutputCoding
    inputs: InputCache
    targets: Array

    @property
    def x(self) -> Matrix:
        return self.inputs.matrix

    @property
    def scaler(self) -> StandardScaler | None:
        return self.pipeline.find_step(StandardScaler)

    @cached_property
    def input_names(self) -> Sequence[str]:
        return self.pipeline.get_feature_names_out(self.dataset.schema.feature_names)

    def select_train_rows[Rows: Matrix](self, array: Rows) -> Rows:
        """Return array[train_rows], without a copy if every row is a training row."""
        return array if len(self.train_rows) == len(array) else cast(Rows, array[self.train_rows])

    def get_samples(self, rows: IntArray) -> Matrix:
        """Return the features of these rows as they are trained on."""
        samples = self.dataset.x[rows]
        return self.outlier_clipper.transform(samples) if self.outlier_clipper else samples

    def compute_unscaled_inputs(self, rows: IntArray) -> Matrix:
        """Return the inputs of these rows in the units of the data."""
        return self.pipeline.drop_step(StandardScaler).transform(self.get_samples(rows))


def prepare_data(dataset: Dataset, config: TrainingConfig, keep_all_columns: bool = False) -> PreparedData:
    """keep_all_columns gives wide sparse data inputs for its unused columns too, which other rows may use."""
    config = resolve_config(config, dataset)
    train_rows, test_rows = split_rows(dataset, config)
    if not len(train_rows):
        raise InputError("there are no labelled samples to train on; add some first")
    if config.dual and len(train_rows) > limits.MAX_DUAL_ROWS:
        raise InputError(
            t"{Parameter('dual')} shows a column for each training row, and {len(train_rows):,} rows is past "
            t"the limit of {limits.MAX_DUAL_ROWS}"
        )
    train_labels = dataset.labels if len(train_rows) == len(dataset) else dataset.labels[train_rows]
    output_coding = build_output_coding(dataset, train_labels, config)
    pipeline = build_pipeline(dataset, config, train_rows, keep_all_columns)
    x, clipper = dataset.x, None
    if config.outlier_handling is OutlierHandling.CLIP:
        clipper = OutlierClipper(dataset.schema.features)
        x = clipper.fit_transform(x, train_rows)
    x = to_contiguous(pipeline.fit_transform(x, train_rows, original=dataset.x))
    limits.check_weight_count(output_coding.unit_count, x.shape[1])
    if config.hidden_sizes:
        config = resolve_mlp_defaults(config, dataset, x, train_rows)
    targets = output_coding.encode(dataset.labels)
    inputs = InputCache(x, partial(_transform_samples, dataset.x, clipper, pipeline))
    return PreparedData(
        dataset, config, train_rows, test_rows, clipper, pipeline, output_coding, inputs, targets
    )


def _transform_samples(x: Matrix, clipper: OutlierClipper | None, pipeline: Pipeline) -> Matrix:
    return to_contiguous(pipeline.transform(clipper.transform(x) if clipper else x))
