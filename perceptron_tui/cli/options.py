"""The arguments that several commands share, and their conversion to a source request."""

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from perceptron_tui.cli.console import format_parameter
from perceptron_tui.core.config.fields import OPTIONS, THRESHOLD_OPTION, TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import Parameter
from perceptron_tui.lessons.catalog import LESSONS
lazy from perceptron_tui.formats.options import ReadOptions, parse_shape, split_names
lazy from perceptron_tui.workspace.sources import SourceRequest

SOURCE_HELP = (
    f"a lesson ({', '.join(LESSONS)}, or a .toml file), a data file, a saved workspace, "
    "- for standard input, or last"
)
_CONFIG_OPTIONS = OPTIONS | {THRESHOLD_OPTION.name: THRESHOLD_OPTION}
_METAVARS = {
    "hidden": "N[,M]",
    "batch_size": "N|all",
    "init": "WEIGHTS",
    "test": "SHARE|FILE",
    "positive": "CLASS",
    "cutoff": "SCORE",
}
# This also matches malformed numbers such as `0,2`, so that they are reported as numbers, not as files.
_NUMBER_LIKE_PATTERN = re.compile(r"[-+]?[\d.][\d.,/eE%+-]*")


def add_source_argument(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_read_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading a data file")
    group.add_argument(
        "--label",
        metavar="COLUMN",
        action="append",
        help="a name, or a position from 1; several for several outputs",
    )
    group.add_argument("--labels", metavar="FILE", help="a second file that holds the labels")
    group.add_argument("--features", metavar="A,B", action="append", help="the columns to learn from")
    group.add_argument(
        "--classes", metavar="A,B", action="append", help="keep only the rows of these classes"
    )
    group.add_argument("--exclude", metavar="A,B", action="append", help="columns not to learn from")
    group.add_argument(
        "--categorical", metavar="A,B", action="append", help="columns whose numbers are categories"
    )
    group.add_argument("--text", metavar="A,B", action="append", help="columns to learn from word by word")
    group.add_argument(
        "--missing", metavar="TOKENS", action="append", help="more spellings of a missing value, such as -999"
    )
    group.add_argument("--shape", metavar="HxW", help="show the features as an image of this size")


def add_config_options(parser: ArgumentParser) -> None:
    """Add an option for each field of TrainingConfig. Each defaults to None, which means not given."""
    group = parser.add_argument_group("settings, which override the preset")
    for name, option in _CONFIG_OPTIONS.items():
        flag = format_parameter(Parameter(name))
        # argparse applies %-formatting to help text.
        help_text = option.help.replace("%", "%%")
        if name == "test":
            help_text += ", or a file of test rows"
        if option.is_flag:
            group.add_argument(flag, action=BooleanOptionalAction, help=help_text)
        elif option.choices:
            group.add_argument(flag, choices=list(option.choices), help=help_text)
        else:
            group.add_argument(flag, metavar=_METAVARS.get(name, "N"), help=help_text)
    group.add_argument(
        "--test-labels", metavar="FILE", help="the labels of a test file, where they are a second file"
    )


def build_source_request(arguments: Namespace) -> SourceRequest:
    """Convert the arguments of a command that has read options and, optionally, config options."""
    values = vars(arguments)
    config_changes = {name: values[name] for name in _CONFIG_OPTIONS if values.get(name) is not None}
    test_file = None
    if _is_test_file(config_changes.get("test", "")):
        test_file = config_changes.pop("test")
    # Validating here reports an invalid value before a large file is read.
    update_config(TrainingConfig(), config_changes)
    read_options = ReadOptions(
        label=split_names(arguments.label),
        labels=arguments.labels,
        features=split_names(arguments.features),
        classes=split_names(arguments.classes),
        shape=None if arguments.shape is None else parse_shape(arguments.shape),
        categorical=split_names(arguments.categorical),
        text=split_names(arguments.text),
        exclude=split_names(arguments.exclude),
        missing=split_names(arguments.missing),
    )
    return SourceRequest(arguments.source, read_options, config_changes, test_file, values.get("test_labels"))


def _is_test_file(value: str) -> bool:
    """Return whether the value of --test is a file name rather than a test size."""
    if not value or value in SplitMethod:
        return False
    return Path(value).is_file() or not _NUMBER_LIKE_PATTERN.fullmatch(value)
