"""Builds the command line that reproduces a run. No other module of this package spells an option."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np

from perceptron_tui.core.config.fields import OPTIONS, TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Course, SplitMethod
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import are_matrices_equal
from perceptron_tui.core.options import format_option_value
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.lessons.catalog import is_lesson, is_lesson_file
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.workspace.lesson_files import open_lesson
lazy from perceptron_tui.workspace.storage import load_workspace

_DEFAULT_CONFIG = TrainingConfig()


def format_option(name: str, text: str) -> str:
    """Return the option that sets the setting `name` to `text`, quoted for a shell."""
    flag = name.replace("_", "-")
    if OPTIONS[name].is_flag:
        return f"--{flag}" if text == "yes" else f"--no-{flag}"
    # A class name may start with a hyphen.
    separator = "=" if name == "positive" else " "
    return f"--{flag}{separator}{shlex.quote(text)}"


def format_read_arguments(options: ReadOptions) -> list[str]:
    """Return the arguments that read a data file with `options`."""
    arguments = ["--labels", options.labels] if options.labels else []
    list_options = {
        "label": options.label,
        "features": options.features,
        "classes": options.classes,
        "categorical": options.categorical,
        "text": options.text,
        "exclude": options.exclude,
        "missing": options.missing,
    }
    arguments += [f"--{name}={','.join(values)}" for name, values in list_options.items() if values]
    if options.shape:
        height, width = options.shape
        arguments += ["--shape", f"{height}x{width}"]
    return arguments


def format_test_arguments(test_file: str, test_labels: str | None) -> list[str]:
    arguments = ["--test", test_file]
    if test_labels:
        arguments += ["--test-labels", test_labels]
    return arguments


def diff_config(config: TrainingConfig, base: TrainingConfig = _DEFAULT_CONFIG) -> dict[str, str]:
    """Return, as text by name, the settings that turn `base` into `config` after its preset is applied."""
    leading_options = {
        name: config.get_option_value(name) for name in ("preset", "course", "algorithm", "hidden")
    }
    # These options change the defaults of others, but are themselves compared with the values without them.
    preset_config = replace(
        update_config(replace(base, kernel_degree=1), leading_options),
        course=Course.NONE,
        algorithm=base.algorithm,
        hidden_sizes=base.hidden_sizes,
        kernel_degree=base.kernel_degree,
    )
    return {
        name: format_option_value(config.get_option_value(name))
        for name in OPTIONS
        if config.get_option_value(name) != preset_config.get_option_value(name)
    }


def build_train_command(workspace: Workspace, saved_path: Path | None) -> str:
    """Return the command that trains on this dataset with this config.

    The command names the workspace's source or, if the dataset was edited, the file at `saved_path`.
    """
    arguments, base = _find_reproducible_source(workspace, saved_path)
    config = workspace.config
    options = [format_option(name, text) for name, text in diff_config(config, base).items()]
    return " ".join(["perceptron-tui train", shlex.join(arguments), f"--preset {config.preset}", *options])


def _find_reproducible_source(
    workspace: Workspace, saved_path: Path | None
) -> tuple[tuple[str, ...], TrainingConfig]:
    """Return the arguments that load the workspace's dataset, and the config that they start from."""
    arguments = workspace.source_arguments
    has_test_file = "--test" in arguments
    reads_stdin = "-" in arguments
    # One --test cannot both name a file and give a fraction.
    if (
        arguments
        and not reads_stdin
        and (not has_test_file or workspace.config.test_size is SplitMethod.GIVEN)
    ):
        source = arguments[0]
        base = open_lesson(source).config if is_lesson(source) or is_lesson_file(source) else _DEFAULT_CONFIG
        return arguments, replace(base, test_size=SplitMethod.GIVEN) if has_test_file else base
    if saved_path:
        saved = load_workspace(saved_path)
        if _have_same_samples(saved.dataset, workspace.dataset):
            return (str(saved_path),), saved.config
    raise InputError("no file holds this data as it is now; save the workspace, and the command will name it")


def _have_same_samples(first: Dataset, second: Dataset) -> bool:
    return (
        first.schema == second.schema
        and are_matrices_equal(first.x, second.x)
        and np.array_equal(first.labels, second.labels)
        and np.array_equal(first.row_ids, second.row_ids)
    )
