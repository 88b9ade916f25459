"""The form for one sample."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.text import format_list
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.formats.typed_input import describe_sparse_input, parse_sparse_sample, parse_value
from perceptron_tui.tui.modals.fields import FormValues, TextField
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.tui.new_classes import LabelParser
from perceptron_tui.workspace import edits
lazy from perceptron_tui.tui.app import PerceptronApp

# With more features than this, each has a default and Enter submits the form at once.
MAX_PROMPTED_FEATURES = 12


def format_label_help(schema: Schema) -> str:
    if schema.is_multilabel:
        return f"The outputs that hold, joined by +, or none. They are {format_list(schema.classes)}."
    if schema.classes:
        return f"One of {format_list(schema.classes)}, or a new class."
    return "Any name, such as 0 or 1."


def _create_feature_field(index: int, feature: Feature, has_default: bool) -> TextField:
    if feature.is_text:
        default, help_text = "", "Any text."
    elif feature.categories:
        default, help_text = feature.categories[0], f"One of {format_list(feature.categories)}, or a new one."
    else:
        default, help_text = "0", "A number, such as -0.5."
    return TextField(
        str(index),
        format_feature_name(feature.name),
        default if has_default else "",
        help_text,
        partial(parse_value, feature=feature),
        completions=() if feature.is_text else feature.categories,
    )


def split_sample(text: str, features: Sequence[Feature]) -> list[str] | None:
    """Return the values in text, if it has one for every feature and perhaps a label."""
    text = text.strip()
    if len(features) < 2 or features[0].is_text or text in features[0].categories:
        return None
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1]
    separator = next((character for character in ";," if character in text), None)
    if separator:
        parts = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        parts = text.split() if features[0].is_numeric else []
    return parts if len(parts) - len(features) in (0, 1) else None


class SampleModal(FormModal[Dataset]):
    """The first field also accepts the whole sample, as in `1,2` or `1,2,yes`."""

    def __init__(
        self,
        title: str,
        fields: Sequence[TextField],
        submit: Callable[[FormValues], Dataset],
        stepwise: bool,
        features: Sequence[Feature],
    ) -> None:
        super().__init__(title, fields, submit, stepwise)
        self._features = features

    def _distribute_values(self) -> int:
        """Move the values of a whole sample to their fields, and return their number."""
        values = self.get_values()
        parts = split_sample(values[self._fields[0].name], self._features) or []
        if parts:
            values.update(zip(list(values), parts, strict=False))
            self.update_fields([replace(field, value=values[field.name]) for field in self._fields])
        return len(parts)

    async def action_next_field(self) -> None:
        value_count = self._distribute_values()
        if not value_count:
            await super().action_next_field()
        elif await self._validate_fields(range(value_count)):
            await self._focus_field(len(self._fields) - 1)
            if value_count == len(self._fields):
                await self.action_submit()

    async def action_submit(self) -> None:
        self._distribute_values()
        await super().action_submit()


def create_sample_modal(
    title: str, dataset: Dataset, default_label: Array | int | None
) -> FormModal[Dataset]:
    """Return a form whose result is dataset with one more sample."""
    schema = dataset.schema
    label_text = schema.format_label(default_label) if default_label is not None and schema.classes else ""
    label_field = TextField(
        "label", schema.label_name, label_text, format_label_help(schema), completions=schema.classes
    )
    label_parser = LabelParser()
    if dataset.is_sparse:
        return _create_sparse_sample_modal(title, dataset, label_field, label_parser)
    is_stepwise = len(schema.features) <= MAX_PROMPTED_FEATURES

    def add_sample(values: FormValues) -> Dataset:
        edited, sample = dataset, []
        for index in range(len(schema.features)):
            edited, value = edits.parse_cell(edited, index, values[str(index)])
            sample.append(value)
        edited, label = label_parser.parse_label(edited, values["label"])
        return edits.add_row(edited, sample, label)

    fields = [
        _create_feature_field(index, feature, has_default=not is_stepwise)
        for index, feature in enumerate(schema.features)
    ]
    if len(fields) > 1 and not schema.features[0].is_text:
        fields[0] = replace(fields[0], help=f"{fields[0].help} Or all {len(fields):,} values, with commas.")
    return SampleModal(title, [*fields, label_field], add_sample, is_stepwise, schema.features)


def _create_sparse_sample_modal(
    title: str, dataset: Dataset, label_field: TextField, label_parser: LabelParser
) -> FormModal[Dataset]:
    parse_values = partial(parse_sparse_sample, schema=dataset.schema)

    def add_sample(values: FormValues) -> Dataset:
        edited, label = label_parser.parse_label(dataset, values["label"])
        return edits.add_row(edited, parse_values(values["values"]), label)

    values_field = TextField("values", "values", "", describe_sparse_input(dataset.schema), parse_values)
    return FormModal(title, [values_field, label_field], add_sample, stepwise=True)


def open_add_sample(
    app: PerceptronApp, default_label: Array | int | None, on_added: Callable[[Dataset], object]
) -> None:
    """on_added receives the session's dataset with the new sample as its last row."""
    app.open_modal(create_sample_modal("Add a sample", app.session.dataset, default_label), on_added)
