"""The dialogs of the Columns screen, and the edits that they apply."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import ReportProgress, get_column_feature, ignore_progress
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import FeatureType
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.split import preserve_split
from perceptron_tui.core.options import parse_number_list
from perceptron_tui.core.text import capitalize_first, format_count, format_list, quote_text
from perceptron_tui.tui.modals.fields import YES, BooleanField, FormValues, TextField
from perceptron_tui.tui.modals.form import FormModal, PromptModal
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.workspace import column_edits, edits
lazy from perceptron_tui.tui.app import PerceptronApp

# A menu of more classes than this has a search field.
MAX_UNFILTERED_CLASSES = 12
# An edit of more rows or values than this runs in a worker.
MAX_INLINE_ROWS = 100_000
MAX_INLINE_VALUES = 2_000_000
_TYPE_CHOICES = {
    FeatureType.NUMBER: ("n", "Number: one weight"),
    FeatureType.CATEGORY: ("c", "Category: a weight for each value"),
    FeatureType.TEXT: ("t", "Text: a weight for each word"),
}

type ColumnEdit = Callable[[ReportProgress], Dataset]


def _is_large(dataset: Dataset) -> bool:
    return len(dataset) > MAX_INLINE_ROWS or max(dataset.x.size, dataset.x.shape[1]) > MAX_INLINE_VALUES


def _run_edit(app: PerceptronApp, description: str, edit: ColumnEdit) -> None:
    """Apply `edit` as one step of undo, which `description`, such as "deleting x1", names."""
    session = app.session
    dataset, config = session.dataset, session.config

    def compute_dataset(progress: ReportProgress) -> Dataset:
        # The session would otherwise make this pass over the rows on the app's thread.
        return preserve_split(dataset, edit(progress), config)

    def apply_dataset(edited: Dataset) -> None:
        session.apply_edit(description, dataset=edited)
        if edited.schema.label_name != dataset.schema.label_name:
            app.notify(_describe_new_label(dataset, edited))

    if _is_large(dataset):
        app.run_job(capitalize_first(description), compute_dataset, apply_dataset, cancellable=True)
    else:
        apply_dataset(compute_dataset(ignore_progress))


def _describe_new_label(before: Dataset, after: Dataset) -> str:
    schema, old_name = after.schema, before.schema.label_name
    sentences = [f"The label is {quote_text(schema.label_name)}: {format_list(schema.classes, 5)}."]
    if not before.schema.is_multilabel:
        role = "a feature" if old_name in schema.feature_names else "unused"
        sentences.append(f"{quote_text(old_name)} is now {role}.")
    if len(after) > len(before):
        sentences.append(f"Restored {format_count(len(after) - len(before), 'excluded row')}.")
    return " ".join(sentences)


def _quote_name(dataset: Dataset, column: ColumnReference) -> str:
    return quote_text(get_column_feature(dataset, column).name)


def toggle_use(app: PerceptronApp, column: ColumnReference) -> None:
    dataset = app.session.dataset
    verb = "using" if column.role is ColumnRole.UNUSED else "leaving out"
    edit = partial(column_edits.toggle_column_use, dataset, column)
    _run_edit(app, f"{verb} {_quote_name(dataset, column)}", edit)


def set_label(app: PerceptronApp, column: ColumnReference) -> None:
    dataset = app.session.dataset
    edit = partial(column_edits.set_label_column, dataset, column)
    _run_edit(app, f"making {_quote_name(dataset, column)} the label", edit)


def delete_feature(app: PerceptronApp, column: ColumnReference) -> None:
    dataset = app.session.dataset
    description = f"deleting {_quote_name(dataset, column)}"
    _run_edit(app, description, lambda _: edits.delete_feature(dataset, column.column_index))


def open_type_menu(app: PerceptronApp, column: ColumnReference) -> None:
    dataset = app.session.dataset
    column_edits.check_type_is_editable(dataset, column)
    name, current_type = _quote_name(dataset, column), get_column_feature(dataset, column).type

    def set_type(feature_type: FeatureType) -> None:
        if feature_type is not current_type:
            edit = partial(column_edits.set_column_type, dataset, column, feature_type)
            _run_edit(app, f"changing the type of {name}", edit)

    items = [
        MenuItem(key, title, partial(set_type, feature_type))
        for feature_type, (key, title) in _TYPE_CHOICES.items()
    ]
    app.push_screen(MenuModal(f"Type of {name}, now {current_type}", items))


def open_cut_prompt(app: PerceptronApp, column: ColumnReference) -> None:
    dataset = app.session.dataset
    edits.require_no_ground_truth(dataset, "classes")
    name = _quote_name(dataset, column_edits.find_cut_source(dataset, column))

    def create_edit(text: str) -> ColumnEdit:
        edit = partial(column_edits.cut_column, dataset, column, list(map(float, parse_number_list(text))))
        if _is_large(dataset):
            return edit
        # An error keeps the prompt open.
        edited = edit()
        return lambda _: edited

    help_text = "The intervals become the label's classes. 6 gives <6 and >=6; 5, 7 gives three classes."
    prompt = PromptModal(f"Cut {name} into classes", "At", create_edit, help=help_text)
    app.open_modal(prompt, partial(_run_edit, app, f"cutting {name}"))


def open_merge_form(app: PerceptronApp) -> None:
    dataset = app.session.dataset
    column_edits.check_classes_are_mergeable(dataset)
    row_counts = dataset.compute_class_counts().tolist()
    class_fields = [
        BooleanField(
            f"class{index}", name, help=f"{format_count(row_counts[index], 'row')}. Space selects it."
        )
        for index, name in enumerate(dataset.schema.classes)
    ]
    name_field = TextField("name", "New name", help="If empty, the selected names joined by +.")

    def merge_selected(values: FormValues) -> Dataset:
        indices = [index for index, field in enumerate(class_fields) if values[field.name] == YES]
        return column_edits.merge_classes(dataset, indices, values[name_field.name])

    form = FormModal("Merge classes", [*class_fields, name_field], merge_selected)
    app.open_modal(form, lambda merged: _run_edit(app, "merging classes", lambda _: merged))


def _prompt_for_name(
    app: PerceptronApp, title: str, edit: Callable[[Dataset, str], Dataset], name: str = ""
) -> None:
    def apply_edit(text: str) -> None:
        app.session.apply_edit(f"the edit ({title.lower()})", dataset=edit(app.session.dataset, text))

    app.push_screen(PromptModal(title, "Name", apply_edit, name))


def _suggest_feature_name(names: Sequence[str]) -> str:
    first_number = len(names) if names[0] == "x0" else len(names) + 1
    return next(f"x{number}" for number in count(first_number) if f"x{number}" not in names)


def _get_class_noun(app: PerceptronApp) -> str:
    return "output" if app.session.dataset.schema.is_multilabel else "class"


def open_add_feature_prompt(app: PerceptronApp) -> None:
    name = _suggest_feature_name(app.session.dataset.schema.feature_names)
    _prompt_for_name(app, "Add feature", edits.add_feature, name)


def open_rename_feature_prompt(app: PerceptronApp, index: int) -> None:
    old_name = app.session.dataset.schema.features[index].name
    _prompt_for_name(
        app, "Rename feature", lambda dataset, name: edits.rename_feature(dataset, index, name), old_name
    )


def open_add_class_prompt(app: PerceptronApp) -> None:
    _prompt_for_name(app, f"Add {_get_class_noun(app)}", edits.add_class)


def open_rename_class_menu(app: PerceptronApp) -> None:
    classes, noun = app.session.dataset.schema.classes, _get_class_noun(app)
    if not classes:
        raise InputError(f"there is no {noun} yet")

    def rename_class(index: int) -> None:
        _prompt_for_name(
            app,
            f"Rename {noun}",
            lambda dataset, name: edits.rename_class(dataset, index, name),
            classes[index],
        )

    items = [MenuItem("", name, partial(rename_class, index)) for index, name in enumerate(classes)]
    app.push_screen(MenuModal(f"Rename which {noun}", items, searchable=len(items) > MAX_UNFILTERED_CLASSES))
