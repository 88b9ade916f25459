"""The state of the import preview: a table, the user's read options, and their outcome."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

from perceptron_tui.core.data.numbered import find_columns
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.options import ReadOptions, split_names
from perceptron_tui.formats.table import Table
from perceptron_tui.formats.to_dataset import LoadedDataset, convert_table


class ColumnRole(StrEnum):
    LABEL = "label"
    FEATURE = "feature"
    EXCLUDED = "left out"
    UNKNOWN = ""


def _toggle_name(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return _remove_name(names, name) if name in names else (*names, name)


def _remove_name(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


@dataclass(frozen=True, eq=False)
class ImportChoices:
    """Exactly one of loaded and error is set. The `with_*` methods return the options to apply next."""

    table: Table
    options: ReadOptions
    loaded: LoadedDataset | None = None
    error: InputError | None = None

    @classmethod
    def apply(cls, table: Table, options: ReadOptions) -> Self:
        """Convert table with options. This takes a pass over the data."""
        try:
            return cls(table, options, loaded=convert_table(table, options))
        except InputError as error:
            return cls(table, options, error=error)

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        """The columns of the table that hold the label: none if it comes from another file."""
        if self.loaded is None:
            return self.options.label
        report = self.loaded.report
        other_names = {*self.features_by_name, *report.ignored_columns}
        if not self.table.sparse_columns:
            # The column of a bit string has no feature of its own name.
            other_names.update(report.feature_names)
        return tuple(name for name in self.table.names if name not in other_names)

    @cached_property
    def features_by_name(self) -> dict[str, Feature]:
        """The features that are ordinary columns of the table. Sparse ones may be millions."""
        if self.loaded is None:
            return {}
        schema = self.loaded.dataset.schema
        indices = find_columns(schema.feature_names, self.table.names).tolist()
        return {schema.features[index].name: schema.features[index] for index in indices if index >= 0}

    def list_column_indices(self) -> list[int]:
        """Return the column indices: the label, the other likely labels, and then the rest."""
        likely_names = [*self.label_names, *(self.loaded.report.label_choices if self.loaded else ())]
        ranks = {name: rank for rank, name in enumerate(likely_names)}
        names = self.table.names
        return sorted(range(len(names)), key=lambda index: ranks.get(names[index], len(ranks)))

    def get_role(self, name: str) -> ColumnRole:
        if name in self.label_names:
            return ColumnRole.LABEL
        if self.loaded is None:
            return ColumnRole.EXCLUDED if name in self.options.exclude else ColumnRole.UNKNOWN
        return ColumnRole.EXCLUDED if name in self.loaded.report.ignored_columns else ColumnRole.FEATURE

    def with_label(self, name: str) -> ReadOptions:
        options = self.options
        return replace(
            options,
            label=(name,),
            labels=None,
            features=_remove_name(options.features, name),
            exclude=_remove_name(options.exclude, name),
        )

    def with_labels_file(self, path: str) -> ReadOptions:
        return replace(self.options, label=(), labels=path)

    def with_feature_toggled(self, name: str) -> ReadOptions:
        """Leave out a feature, or use a column that is left out. The label stays the same."""
        if name in self.label_names:
            raise InputError("the label cannot be a feature; make another column the label first")
        options = replace(self.options, label=self.label_names)
        if name in options.exclude:
            return replace(options, exclude=_remove_name(options.exclude, name))
        if options.features:
            chosen_names = set(options.features) ^ {name}
        elif self.loaded and name in self.loaded.report.ignored_columns:
            # Only an explicit list of features overrides the inference that left this column out.
            chosen_names = {*self.loaded.report.feature_names, name}
        else:
            return replace(options, exclude=(*options.exclude, name))
        if not chosen_names:
            raise InputError("at least one column must be a feature")
        features = tuple(other for other in self.table.names if other in chosen_names)
        return replace(options, features=features, exclude=())

    def with_categorical_toggled(self, name: str) -> ReadOptions:
        options = self._clear_column_type(name)
        return replace(options, categorical=_toggle_name(self.options.categorical, name))

    def with_text_toggled(self, name: str) -> ReadOptions:
        return replace(self._clear_column_type(name), text=_toggle_name(self.options.text, name))

    def _clear_column_type(self, name: str) -> ReadOptions:
        """Return the options with the type of a column left to inference."""
        if name in self.label_names:
            raise InputError("the label's values are always classes")
        return replace(
            self.options,
            label=self.label_names,
            categorical=_remove_name(self.options.categorical, name),
            text=_remove_name(self.options.text, name),
        )

    def with_missing_tokens(self, text: str) -> ReadOptions:
        """text lists the tokens, separated by commas."""
        return replace(self.options, missing=split_names([text]))
