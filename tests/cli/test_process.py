"""Behaviour that needs a subprocess: signals, pipes, locales and imports."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import polars as pl
import pytest

import perceptron_tui
from perceptron_tui.cli.main import main
from tests.cli.runner import run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory", "subprocess_environment")

PACKAGE_DIRECTORY = Path(perceptron_tui.__file__).parent
SHOW_CURSOR = "\x1b[?25h"
CLI_COMMAND = [sys.executable, "-m", "perceptron_tui"]


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True)


def test_the_module_shows_its_version_and_help():
    assert (
        run_python("-m", "perceptron_tui", "--version").stdout.split()[-1].decode()
        == perceptron_tui.__version__
    )
    assert b"predict" in run_python("-m", "perceptron_tui", "--help").stdout


@pytest.mark.parametrize("command", ["train", "predict", "inspect", "check", "completion"])
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: perceptron-tui {command} ")


def test_a_small_job_imports_none_of_the_large_libraries():
    script = (
        "import sys; from perceptron_tui import api; from perceptron_tui.cli.main import main\n"
        "api.train([[0], [1]], [0, 1]).save('model'); api.load('model').predict([[1]])\n"
        "main(['train', 'animals']); main(['train', 'gates:xor']); main(['train', 'fruit.csv'])\n"
        "print({'matplotlib', 'textual', 'numba', 'plotext', 'polars'} & set(sys.modules))"
    )
    assert run_python("-c", script).stdout.splitlines()[-1] == b"set()"


def test_progress_is_live_on_a_terminal_and_ctrl_c_reports_and_saves_the_model_so_far(working_directory):
    (working_directory / "long.csv").write_text(
        "".join(f"{row % 7},{row % 11},{row % 2}\n" for row in range(3000))
    )
    arguments = [*CLI_COMMAND[1:], "train", "long.csv", "--epochs", "10000000", "--save", "model", "--json"]
    child = pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120)
    try:
        child.expect(r"epoch [\d,]+/10,000,000 .*% right")
        child.sendintr()
        child.expect(pexpect.EOF)
    finally:
        child.close(force=True)
    assert SHOW_CURSOR in child.before
    result = json.loads(child.before[child.before.index("{") :])
    assert (child.exitstatus, result["stop"]) == (130, "interrupted")
    assert len(result["updates"]) == result["epochs"] > 0
    assert run_cli_json("predict model 0,0")["predictions"][0]["scores"] == [result["units"][0]["bias"]]


def test_a_broken_pipe_exits_without_an_error():
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = subprocess.run([*CLI_COMMAND, "train", "gates"], stdout=write_descriptor, stderr=subprocess.PIPE)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("redirection", [">&-", "2>&-"])
def test_a_closed_stream_does_not_prevent_saving(working_directory, redirection):
    subprocess.run(
        ["sh", "-c", f'"$@" {redirection}', "sh", *CLI_COMMAND, "train", "fruit.csv", "--save", "model"],
        check=True,
    )
    assert (working_directory / "model").exists()


@pytest.mark.parametrize("encoding", ["latin-1", "ascii"])
def test_a_non_unicode_encoding_gets_a_readable_formula(monkeypatch, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    text = run_python("-m", "perceptron_tui", "train", "points").stdout.decode(encoding)
    assert "-0.3*x0 + 0.025*x1 - 0.2 > 0" in text.replace("·", "*")


def test_a_large_job_compiles_without_a_writable_cache_directory(working_directory, monkeypatch):
    # A regular file at the directory's path blocks root too, which permissions would not.
    shutil.copytree(
        PACKAGE_DIRECTORY,
        working_directory / PACKAGE_DIRECTORY.name,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for module in list((working_directory / PACKAGE_DIRECTORY.name).rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(working_directory / "empty.csv"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    result = run_python("-m", "perceptron_tui", "train", "digits", "--json")
    assert b"compiling" in result.stderr
    assert json.loads(result.stdout)["units"] == run_cli_json("train digits")["units"]


def test_parquet_is_read_and_written_while_libraries_are_imported_lazily():
    pl.read_csv("fruit.csv").write_parquet("fruit.parquet")
    run_python(*CLI_COMMAND[1:], "predict", "fruit.csv", "--file", "fruit.parquet", "--output", "out.parquet")
    assert pl.read_parquet("out.parquet")["prediction"].to_list() == ["berry", "melon"] * 3
