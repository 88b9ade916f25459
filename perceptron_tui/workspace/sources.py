"""Opens a source: a lesson or its file, a data file, a workspace, standard input, or the latest autosave."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import changes_training, update_config
from perceptron_tui.core.data.excluded_rows import restrict_classes
from perceptron_tui.core.defaults import get_default_config
from perceptron_tui.core.enums import Algorithm, Initializer, SplitMethod, WeightSelection
from perceptron_tui.core.errors import InputError, Message, Parameter
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.lessons.catalog import LESSONS, is_lesson, is_lesson_file
from perceptron_tui.workspace.command import format_read_arguments, format_test_arguments
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.formats.align import check_label_coding, load_with_schema
lazy from perceptron_tui.formats.report import ReadReport
lazy from perceptron_tui.formats.source import expand_user
lazy from perceptron_tui.formats.to_dataset import LoadedDataset, load_dataset
lazy from perceptron_tui.formats.unused_columns import append_aligned_rows
lazy from perceptron_tui.workspace.lesson_files import open_lesson, reject_read_options
lazy from perceptron_tui.workspace.recent import find_latest_autosave
lazy from perceptron_tui.workspace.storage import is_workspace_file, load_workspace
lazy from perceptron_tui.workspace.warm_start import (
    create_continued_workspace,
    get_continuable_model,
    start_from_model,
)

_STDIN_SOURCE = "-"
_LATEST_AUTOSAVE_SOURCE = "last"


@dataclass(frozen=True)
class SourceRequest:
    """A source, how to read it, and the changes to its default config."""

    source: str
    read_options: ReadOptions = field(default_factory=ReadOptions)
    config_changes: Mapping[str, object] = field(default_factory=dict)
    test_file: str | None = None
    test_labels: str | None = None
    warm_start: str | None = None


@dataclass(frozen=True)
class OpenedSource:
    """`path` is set for a workspace file, and `report` for a data file.

    `has_default_config` says that nobody chose the config: neither the user, nor a lesson or a saved file.
    """

    workspace: Workspace
    path: Path | None = None
    report: ReadReport | None = None
    notes: tuple[Message, ...] = ()
    has_default_config: bool = False


def open_source(request: SourceRequest, progress: ProgressCallback | None = None) -> OpenedSource:
    if request.test_labels and not request.test_file:
        raise InputError(t"{Parameter('test_labels')} needs {Parameter('test', 'FILE')}")
    if request.test_file and request.config_changes.get("folds", "auto") != "auto":
        raise InputError(t"give {Parameter('folds')} or {Parameter('test', 'FILE')}, not both")
    saved = load_workspace(Path(expand_user(request.warm_start))) if request.warm_start else None
    if saved:
        opened = _open_new_rows(saved, request, progress)
    else:
        opened = _open_main_source(request.source, request.read_options, progress)
        if opened.report is None:
            reject_read_options(request.read_options)
    if request.test_file:
        opened = _append_test_file(opened, request.test_file, request, progress)
    workspace = opened.workspace
    config = update_config(workspace.config, request.config_changes)
    if saved:
        config = start_from_model(config, get_continuable_model(saved), workspace.dataset)
    if workspace.has_other_cutoff_only(config):
        workspace = workspace.with_cutoff(config.cutoff)
    elif config != workspace.config:
        workspace = workspace.apply_changes(config=config, is_stale=True)
    notes = _describe_ignored_changes(config, request.config_changes)
    has_default_config = opened.report is not None and not changes_training(request.config_changes)
    return replace(
        opened, workspace=workspace, notes=(*opened.notes, *notes), has_default_config=has_default_config
    )


def open_loaded_file(source: str, read_options: ReadOptions, loaded: LoadedDataset) -> OpenedSource:
    """Wrap a data file that was read from `source` with `read_options` in a new workspace."""
    workspace = Workspace(
        "standard input" if source == _STDIN_SOURCE else Path(source).name,
        loaded.dataset,
        get_default_config(loaded.dataset),
        source_arguments=(source, *format_read_arguments(read_options)),
    )
    return OpenedSource(workspace, report=loaded.report, notes=loaded.report.notes)


def _open_main_source(
    source: str, read_options: ReadOptions, progress: ProgressCallback | None
) -> OpenedSource:
    if is_lesson(source):
        return OpenedSource(open_lesson(source))
    if not source:
        raise InputError("the source is empty; name a lesson or a file")
    source = expand_user(source)
    if is_lesson_file(source):
        return OpenedSource(open_lesson(source, progress))
    path = find_latest_autosave() if source == _LATEST_AUTOSAVE_SOURCE else Path(source)
    if source.isalpha() and not path.exists():
        raise InputError(
            f"{quote_text(source)} is neither a file nor a lesson; the lessons are {format_list(LESSONS)}"
        )
    if source != _STDIN_SOURCE and is_workspace_file(path):
        return OpenedSource(load_workspace(path), path)
    return open_loaded_file(source, read_options, load_dataset(source, read_options, progress))


def _open_new_rows(
    saved: Workspace, request: SourceRequest, progress: ProgressCallback | None
) -> OpenedSource:
    """Read the source as more rows of the saved model's dataset."""
    if is_lesson(request.source) or is_lesson_file(request.source):
        raise InputError(t"{Parameter('warm_start')} continues on a data file, not on a lesson")
    options = request.read_options
    conflicting_names = [name for name, value in vars(options).items() if value and name != "labels"]
    conflicting_names += [name for name in ("init", "bias", "threshold") if name in request.config_changes]
    if conflicting_names:
        raise InputError(
            t"{Parameter(conflicting_names[0])} cannot go with {Parameter('warm_start')}, whose model sets it"
        )
    rows = load_with_schema(request.source, get_continuable_model(saved).schema, options.labels, progress)
    return OpenedSource(create_continued_workspace(saved, rows, Path(request.source).name), notes=rows.notes)


def _describe_ignored_changes(config: TrainingConfig, changes: Mapping[str, object]) -> list[Message]:
    if config.uses_kernel:
        reason = "a kernel starts from zero and learns its own bias"
        reasons = dict.fromkeys(["init", "bias", "threshold", "fixed_bias"], reason)
    else:
        reasons = {"gamma": "the degree is 1"}
    if config.hidden_sizes:
        reasons |= dict.fromkeys(
            ["margin", "targets", "step", "offset"], "a network learns by backpropagation"
        )
        if config.initial_weights is Initializer.ZEROS:
            reasons["init"] = "a network cannot learn from zeros, so it starts from random weights"
        if config.weight_selection is WeightSelection.AVERAGE:
            reasons["keep"] = "the weights of a network cannot be averaged"
    else:
        reasons |= dict.fromkeys(["activation", "loss", "tolerance", "decay"], "there is no hidden layer")
    if config.algorithm is not Algorithm.PERCEPTRON:
        reasons |= dict.fromkeys(["margin", "step", "ternary"], "only the perceptron rule has it")
    return [
        t"{Parameter(name)} has no effect: {reason}" for name, reason in reasons.items() if name in changes
    ]


def _append_test_file(
    opened: OpenedSource, test_file: str, request: SourceRequest, progress: ProgressCallback | None
) -> OpenedSource:
    """Return `opened` with the rows of `test_file` as its test rows, instead of any earlier ones."""
    workspace, file_name = opened.workspace, quote_text(Path(test_file).name)
    dataset = workspace.dataset
    if dataset.test_mask is not None:
        dataset = dataset.select_rows((~dataset.test_mask).nonzero()[0])
    test = load_with_schema(test_file, dataset.schema, request.test_labels, progress)
    if test.labels is None:
        raise InputError(
            t"{file_name} has no column of labels to test against; "
            t"if they are in another file, give {Parameter('test_labels')}"
        )
    check_label_coding(test, dataset.schema.classes)
    notes: list[Message] = [t"{file_name}: {note}" for note in test.notes]
    if unlabelled_count := int((~test.labelled_mask).sum()):
        notes.append(
            f"{file_name}: left out {format_count(unlabelled_count, 'row')} with no label from scoring"
        )
    train_row_count, class_count = len(dataset), len(dataset.schema.classes)
    dataset = append_aligned_rows(dataset, test, test.labels, is_test=True)
    if request.read_options.classes:
        dataset = restrict_classes(dataset, range(class_count))
    if not dataset.labelled_mask[train_row_count:].any():
        raise InputError(f"{file_name} has no labelled rows to test on")
    source_arguments = workspace.source_arguments
    if source_arguments:
        source_arguments += tuple(format_test_arguments(test_file, request.test_labels))
    workspace = replace(
        workspace,
        dataset=dataset,
        config=replace(workspace.config, test_size=SplitMethod.GIVEN, fold_count=None),
        source_arguments=source_arguments,
        is_stale=True,
        is_edited=True,
    )
    return replace(opened, workspace=workspace, notes=(*opened.notes, *notes))
