"""Tab completion in interactive bash and zsh, installed as the manual describes."""

import os
import shutil

import pexpect
import pytest

from tests.cli.runner import run_cli

pytestmark = pytest.mark.usefixtures("subprocess_environment")

TIMEOUT_SECONDS = 60
SHELL_ARGUMENTS = {"bash": ["--norc", "--noprofile"], "zsh": ["--no-rcs"]}
SETUP_COMMANDS = {
    "bash": 'eval "$(perceptron-tui completion bash)"',
    "zsh": "fpath=(~/functions $fpath); autoload -U compinit; compinit -u -D; bindkey -e",
}
# The text before Tab, and the arguments after it.
COMPLETIONS = {
    "tr": "train",
    "dig": "digits",
    "fr": "fruit.csv",
    "my": "my data.csv",
    "gates:xn": "gates:xnor",
    "fruit.csv --ep": "fruit.csv --epochs",
    "gates --rule m": "gates --rule margin",
    "train gates --no-fi": "train gates --no-fixed-bias",
    "train gates --rule=m": "train gates --rule=margin",
    "train --rule=ge ani": "train --rule=ge animals",
    "train gates --test=fr": "train gates --test=fruit.csv",
    "train gates --rate fu": "train gates --rate fu",
    "check --json fr": "check --json fruit.csv",
    "predict last --file du": "predict last --file duplicates.csv",
    "completion z": "completion zsh",
}


@pytest.fixture(params=SHELL_ARGUMENTS)
def shell(request, working_directory, tmp_path_factory):
    name = request.param
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    home_directory = tmp_path_factory.mktemp("shell_home")
    (home_directory / "functions").mkdir()
    (home_directory / "functions" / "_perceptron-tui").write_text(run_cli("completion zsh").stdout)
    (working_directory / "my data.csv").touch()
    environment = os.environ | {"HOME": str(home_directory)}
    process = pexpect.spawn(
        name, SHELL_ARGUMENTS[name], env=environment, encoding="utf-8", timeout=TIMEOUT_SECONDS
    )
    process.sendline(SETUP_COMMANDS[name])
    process.sendline('print_arguments() { shift; echo "<$((1 + 1))>$*<end>"; }; print_arguments')
    process.expect_exact("<2><end>")
    yield process
    process.close(force=True)


def complete_line(shell, text):
    """Type the text and Tab, and return the completed arguments without running the program."""
    start_of_line = "\x01"
    shell.sendline(f"perceptron-tui {text}\t{start_of_line}print_arguments ")
    shell.expect("<2>(.*)<end>")
    return shell.match[1]


def test_tab_completes_commands_lessons_options_choices_and_files(shell):
    assert {text: complete_line(shell, text) for text in COMPLETIONS} == COMPLETIONS
