"""Which existing files `train` replaces. released-output/ was written by release 0.1.0."""

from pathlib import Path

import pytest

from tests.cli.runner import run_cli

pytestmark = pytest.mark.usefixtures("working_directory")

RELEASED_OUTPUT_DIRECTORY = Path(__file__).with_name("released-output")


@pytest.mark.parametrize(
    ("option", "name", "released_name"),
    [
        ("--trace", "out.csv", "trace.csv"),
        ("--trace", "out.md", "trace.md"),
        ("--trace", "out.tex", "trace.tex"),
        ("--python", "out.py", "model.txt"),
    ],
)
def test_an_output_replaces_its_own_kind_unless_the_user_appended_to_it(option, name, released_name):
    path, released_text = Path(name), (RELEASED_OUTPUT_DIRECTORY / released_name).read_text()
    path.write_text(released_text)
    for source in ("fruit.csv", "commas.csv", "gates:xor --degree 2", "gates:and"):
        run_cli(f"train {source} {option} {name}")
    assert path.read_text() != released_text

    edited_text = path.read_text() + "answer = 42\n"
    path.write_text(edited_text)
    assert run_cli(f"train gates {option} {name}", check=False).exit_status == 2
    assert path.read_text() == edited_text


@pytest.mark.parametrize(
    ("option", "name", "text"),
    [
        ("--trace", "log.csv", "epoch,row,loss\n1,1,0.5\n"),
        ("--trace", "notes.md", "| epoch | row |\n|---:|---:|\n| 1 | 2 |\n"),
        ("--trace", "paper.tex", "\\begin{tabular}{rr}\n1 & 2 \\\\\n\\end{tabular}\n"),
        ("--python", "script.py", "def predict(sample):\n    return 1\n"),
        ("--python", "trace.csv", (RELEASED_OUTPUT_DIRECTORY / "trace.csv").read_text()),
        ("--save", "notes.txt", "text\n"),
    ],
    ids=lambda value: value[:12],
)
def test_any_other_file_needs_force(option, name, text):
    Path(name).write_text(text)
    result = run_cli(f"train gates {option} {name}", check=False)
    assert (result.exit_status, result.stdout) == (2, "")
    assert "--force" in result.stderr
    assert Path(name).read_text() == text

    run_cli(f"train gates {option} {name} --force")
    assert Path(name).read_bytes() != text.encode()


@pytest.mark.parametrize("option", ["--save", "--trace", "--python"])
def test_force_does_not_replace_an_input_file(option):
    original_text = Path("points.csv").read_text()
    result = run_cli(f"train points.csv {option} points.csv --force", check=False)
    assert "is one of the input files" in result.stderr
    assert Path("points.csv").read_text() == original_text
