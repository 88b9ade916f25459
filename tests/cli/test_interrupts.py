"""Signals during `train`. One stage is patched to send the signal and then block, so no test is a race."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.runner import run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory", "subprocess_environment")

SCRIPT = """
import os, sys, threading
from unittest.mock import patch
from perceptron_tui.cli.main import main

def send_signal_and_block(*arguments, **keywords):
    os.kill(os.getpid(), int(sys.argv[2]))
    threading.Event().wait()

with patch(sys.argv[1], send_signal_and_block):
    sys.exit(main(sys.argv[3:]))
"""
SCORING = "perceptron_tui.core.training.result.evaluate_model"
COMPILING = "perceptron_tui.core.learning.backend.Compiler.call_compiled"


def interrupt_command(blocked_function, signal_number, command_line):
    command = [sys.executable, "-c", SCRIPT, blocked_function, str(signal_number), *command_line.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(("signal_number", "expected_status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_during_scoring_saves_the_model_and_reports_no_accuracy(signal_number, expected_status):
    process = interrupt_command(SCORING, signal_number, "train gates:xor --degree 2 --save model --json")
    result = json.loads(process.stdout)
    assert process.returncode == expected_status
    assert (result["stop"], result["train_accuracy"]) == ("converged", None)
    assert "before the model was scored" in process.stderr
    assert run_cli_json("predict model 0,1")["predictions"][0]["label"] == "1"


def test_a_signal_during_cross_validation_saves_the_finished_model():
    command = "train animals --preset practical --save model"
    process = interrupt_command("perceptron_tui.core.training.result.cross_validate", signal.SIGTERM, command)
    assert process.returncode == 143
    assert "no training or test accuracy" in process.stderr
    assert run_cli_json("inspect model")["rows"] == 36


def test_a_signal_during_compilation_writes_every_output():
    process = interrupt_command(COMPILING, signal.SIGINT, "train digits --save model --trace steps.csv")
    assert process.returncode == 130
    assert "Interrupted after 0 samples" in process.stdout
    assert Path("steps.csv").read_text().splitlines()[-1].startswith("start,")
    assert run_cli_json("inspect model")["rows"] == 5000


def test_the_temporary_files_of_a_killed_command_are_deleted_by_the_next_one():
    process = interrupt_command("os.fsync", signal.SIGKILL, "train gates --save model")
    assert process.returncode == -signal.SIGKILL
    assert list(Path().glob(".model.*"))
    run_cli_json("train gates --save model")
    assert not list(Path().glob(".model.*"))
