"""Runs a command line and reduces its output to a small JSON value.

To record every snapshot again after an intended change:

    PERCEPTRON_TEST_DATA=DIRECTORY python -m tests.golden.snapshots
"""

import hashlib
import json
import os
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.cli.runner import run_cli
from tests.golden.cases import COMMANDS, MIXED_CSV

RECORDED_DIRECTORY = Path(__file__).parent / "recorded"
MAX_LIST_LENGTH = 12
MAX_TEXT_LENGTH = 700
LONG_DECIMAL = re.compile(r"-?\d+\.\d{9,}(?:e[-+]?\d+)?")


def round_float(value):
    """Keep 9 significant digits, and flush rounding noise around zero to 0.0."""
    return float(f"{round(value, 12):.9g}") + 0.0


def compute_digest(text):
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def summarize_text(text, force_digest=False):
    text = LONG_DECIMAL.sub(lambda match: repr(round_float(float(match[0]))), text)
    if force_digest or len(text) > MAX_TEXT_LENGTH:
        return compute_digest(text)
    return text


def summarize_json(value):
    """Round floats and replace long lists by digests. Objects keep their keys, so they can gain fields."""
    if isinstance(value, float):
        return round_float(value)
    if isinstance(value, dict):
        return {key: summarize_json(item) for key, item in value.items() if key != "train_seconds"}
    if not isinstance(value, list):
        return value
    items = [summarize_json(item) for item in value]
    if len(items) > MAX_LIST_LENGTH and not isinstance(items[0], dict):
        return compute_digest(json.dumps(items))
    return items


def take_snapshot(command_line, data_directory=""):
    """Return a summary for each command in `command_line`, which are joined by `&&`."""
    snapshot = []
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        Path("mixed.csv").write_text(MIXED_CSV)
        for command in command_line.split(" && "):
            stdout = run_cli(command.replace("$DATA", "{0}"), data_directory).stdout
            if "--json" in command:
                snapshot.append(summarize_json(json.loads(stdout)))
            else:
                snapshot.append(summarize_text(stdout))
        for path in Path().glob("trace.*"):
            # A trace contains the samples, and public data must not be copied into the repository.
            snapshot.append(summarize_text(path.read_text("utf-8"), force_digest="$DATA" in command_line))
    return snapshot


def load_snapshots(group):
    return json.loads((RECORDED_DIRECTORY / f"{group}.json").read_text("utf-8"))


def record_snapshots(group, data_directory):
    """Write one line per command, so that a diff shows which commands changed."""
    lines = []
    for command_line in COMMANDS[group]:
        snapshot = take_snapshot(command_line, data_directory)
        lines.append(f"{json.dumps(command_line)}: {json.dumps(snapshot, ensure_ascii=False)}")
    (RECORDED_DIRECTORY / f"{group}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    data_directory = Path(os.environ["PERCEPTRON_TEST_DATA"]).resolve()
    for group in COMMANDS:
        record_snapshots(group, data_directory)
