"""The table of a model's predictions for the rows of a file, or of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature, get_column_values
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.evaluation.metrics import Evaluation, compute_correct_mask, compute_row_scores
from perceptron_tui.core.matrices import get_values
from perceptron_tui.core.models.model import Model
from perceptron_tui.formats.align import AlignedRows
from perceptron_tui.formats.cells import format_cell_numbers
from perceptron_tui.formats.inference.column_names import rejoin_names
from perceptron_tui.formats.table import deduplicate_names
from perceptron_tui.formats.writers.tables import Cells, Columns

ALL_COLUMNS = "all"


@dataclass(frozen=True, eq=False)
class FilePredictions:
    model: Model
    rows: AlignedRows
    scores: FloatArray
    y_pred: Array

    @property
    def correct_mask(self) -> BoolArray:
        """(labelled rows,) whether each is predicted correctly."""
        if self.rows.labels is None:
            return np.zeros(0, bool)
        return compute_correct_mask(self.y_pred, self.rows.labels)[self.rows.labelled_mask]

    @property
    def filled_count(self) -> int:
        """The number of missing feature values, which the model filled in."""
        return int(np.count_nonzero(np.isnan(get_values(self.rows.x))))

    def list_source_columns(self, names: Sequence[str]) -> list[tuple[str, list[str]]]:
        """Return the name and the cells, as written, of each of these columns of the file."""
        table = self.rows.table
        if list(names) == [ALL_COLUMNS] and ALL_COLUMNS not in table.names:
            indices = list(range(table.column_count))
        else:
            indices = [table.find_column(name) for name in rejoin_names(tuple(names), table.names)]
        columns = [table.get_column(index).get_as_written().to_categorical() for index in indices]
        return [
            (table.names[index], np.array(column.texts, dtype=object)[column.values].tolist())
            for index, column in zip(indices, columns, strict=True)
        ]

    def build_columns(self, source_names: Sequence[str] = ()) -> Columns:
        """Return the row number, the requested columns of the file, the labels and the scores."""
        rows = self.rows
        actual = _format_actual(rows.schema, rows.labels, rows.labelled_mask)
        results = _build_result_columns(self.model, self.scores, self.y_pred, actual)
        return _join_columns(range(1, len(self.y_pred) + 1), self.list_source_columns(source_names), results)


@dataclass(frozen=True, eq=False)
class DatasetPredictions:
    """`scores` and `y_pred` cover every row. `evaluation` says which rows the model was trained on."""

    model: Model
    dataset: Dataset
    scores: FloatArray
    y_pred: Array
    evaluation: Evaluation | None

    def find_mistakes(self) -> IntArray:
        is_correct = compute_correct_mask(self.y_pred, self.dataset.labels)
        return np.flatnonzero(~is_correct & self.dataset.labelled_mask)

    def build_columns(self, rows: IntArray) -> Columns:
        """Return the row number, the columns that identify a sample, the labels, the scores and the split."""
        dataset = self.dataset
        actual = _format_actual(dataset.schema, dataset.labels[rows], dataset.labelled_mask[rows])
        results = _build_result_columns(self.model, self.scores[rows], self.y_pred[rows], actual)
        if self.evaluation:
            results["split"] = _list_splits(self.evaluation)[rows].tolist()
        return _join_columns(dataset.get_row_numbers(rows).tolist(), self._list_identifiers(rows), results)

    def _list_identifiers(self, rows: IntArray) -> list[tuple[str, Cells]]:
        """Return the rows' names, the unused columns and the text features."""
        dataset = self.dataset
        identifiers: list[tuple[str, Cells]] = []
        if dataset.row_names:
            identifiers.append(("name", [dataset.row_names[row] for row in rows.tolist()]))
        columns = [ColumnReference(ColumnRole.UNUSED, index) for index in range(len(dataset.unused_features))]
        columns += [ColumnReference(ColumnRole.FEATURE, index) for index in dataset.schema.text_indices]
        for column in columns:
            feature, values = get_column_feature(dataset, column), get_column_values(dataset, column)[rows]
            identifiers.append((feature.name, _format_values(feature, values)))
        return identifiers


def predict_rows(model: Model, rows: AlignedRows) -> FilePredictions:
    return FilePredictions(model, rows, *model.with_texts(rows.schema).predict_with_scores(rows.x))


def predict_dataset(model: Model, dataset: Dataset, evaluation: Evaluation | None) -> DatasetPredictions:
    """The predictions are out of fold where evaluation, which is that of model on dataset, has folds."""
    if evaluation is None:
        return DatasetPredictions(model, dataset, *model.predict_with_scores(dataset.x), None)
    scores = compute_row_scores(model, dataset, evaluation)
    return DatasetPredictions(model, dataset, scores, evaluation.y_pred, evaluation)


def _format_values(feature: Feature, values: FloatArray) -> list[str]:
    """Return the cells as text, as FilePredictions does, with "" where a value is missing."""
    if feature.is_numeric:
        return format_cell_numbers(values)
    texts = (*feature.categories, "")
    return [texts[index] for index in np.nan_to_num(values, nan=-1).astype(np.intp).tolist()]


def _list_splits(evaluation: Evaluation) -> Array:
    splits = np.full(len(evaluation.y_pred), "", dtype=object)
    splits[evaluation.train.rows] = "train"
    if evaluation.test:
        splits[evaluation.test.rows] = "out of fold" if evaluation.fold_count else "test"
    return splits


def _format_actual(schema: Schema, labels: Array | None, labelled_mask: BoolArray) -> list[str] | None:
    if labels is None or not labelled_mask.any():
        return None
    texts = schema.format_labels(labels)
    for row in np.flatnonzero(~labelled_mask).tolist():
        texts[row] = ""
    return texts


def _build_result_columns(
    model: Model, scores: FloatArray, y_pred: Array, actual: list[str] | None
) -> dict[str, Cells]:
    results: dict[str, Cells] = {"prediction": model.schema.format_labels(y_pred)}
    if actual is not None:
        results["actual"] = actual
    score_names = [f"score {name}" for name in model.output_coding.unit_names]
    results.update(zip(score_names, scores.T.tolist(), strict=True))
    if model.output_coding.has_probabilities:
        names = [f"probability {name}" for name in model.schema.classes]
        # A score is NaN if the row's fold had no unit for a rare class.
        with np.errstate(invalid="ignore"):
            results.update(zip(names, model.compute_probabilities(scores).T.tolist(), strict=True))
    return results


def _join_columns(
    row_numbers: Sequence[int], source_columns: Sequence[tuple[str, Cells]], results: Columns
) -> Columns:
    # A source column is renamed if it has the name of a result.
    unique_names = deduplicate_names(["row", *results, *(name for name, _ in source_columns)])
    sources = zip(unique_names[len(results) + 1 :], (cells for _, cells in source_columns), strict=True)
    return {"row": row_numbers, **dict(sources), **results}
