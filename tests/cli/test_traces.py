"""Traces against hand calculations."""

import csv
from pathlib import Path

import pytest

from perceptron_tui.formats.writers import trace
from tests.cli.runner import run_cli

pytestmark = pytest.mark.usefixtures("working_directory")

# The sample (1, -2) of class 1, then (0.5, 1) of class 0, for one epoch from w = (0, 1), b = 0.1.
SAMPLES_CSV = "x1,x2,class\n1,-2,1\n0.5,1,0\n"
INITIAL_OPTIONS = "--init 0,1 --bias 0.1 --rate 0.1 --epochs 1"
EXPECTED_TRACES = {
    "": """
        epoch row x1 x2 target score output error w1 w2 b
        start . . . . . . . 0 1 0.1
        1 1 1 -2 1 -1.9 0 1 0.1 0.8 0.2
        1 2 0.5 1 0 1.05 1 -1 0.05 0.7 0.1""",
    "--targets bipolar": """
        epoch row x1 x2 target score output error w1 w2 b
        start . . . . . . . 0 1 0.1
        1 1 1 -2 1 -1.9 -1 2 0.2 0.6 0.3
        1 2 0.5 1 -1 1 1 -2 0.1 0.4 0.1""",
    "--targets bipolar --step sign": """
        epoch row x1 x2 target score output error w1 w2 b
        start . . . . . . . 0 1 0.1
        1 1 1 -2 1 -1.9 -1 1 0.1 0.8 0.2
        1 2 0.5 1 -1 1.05 1 -1 0.05 0.7 0.1""",
    "--offset threshold": """
        epoch row x1 x2 target net output error w1 w2 θ
        start . . . . . . . 0 1 -0.1
        1 1 1 -2 1 -2 0 1 0.1 0.8 -0.2
        1 2 0.5 1 0 0.85 1 -1 0.05 0.7 -0.1""",
}


def parse_trace(text, extension):
    lines = text.splitlines()
    if extension == "csv":
        return list(csv.reader(lines))
    if extension == "md":
        assert lines[1] == "|" + "---:|" * (lines[0].count("|") - 1)
        return [line[2:-2].split(" | ") for line in (lines[0], *lines[2:])]
    markup_removal = str.maketrans("", "", "$_{}")
    rows = (line.partition(r" \\")[0].replace(r"\theta", "θ") for line in lines if " & " in line)
    return [row.translate(markup_removal).split(" & ") for row in rows]


def export_trace(data, options, extension):
    Path("data.csv").write_text(data)
    run_cli(f"train data.csv {options} --trace steps.{extension}")
    return Path(f"steps.{extension}").read_text()


@pytest.mark.parametrize("extension", ["csv", "md", "tex"])
@pytest.mark.parametrize("notation", EXPECTED_TRACES)
def test_a_trace_has_the_lines_of_the_hand_calculation(notation, extension):
    expected = [
        [cell.strip(".") for cell in line.split()] for line in EXPECTED_TRACES[notation].strip().splitlines()
    ]
    assert (
        parse_trace(
            export_trace(SAMPLES_CSV, f"{INITIAL_OPTIONS} {notation}", extension),
            extension,
        )
        == expected
    )


def test_an_argmax_trace_names_the_units_that_gain_and_lose():
    rows = parse_trace(export_trace("x1,class\n1,a\n2,b\n-1,c\n", "--epochs 1", "csv"), "csv")
    assert rows[0][3:10] == ["target", "a: score", "b: score", "c: score", "output", "gains", "loses"]
    assert [",".join(row[3:]) for row in rows[2:]] == [
        "a,0,0,0,a,,,0,0,0,0,0,0",
        "b,0,0,0,a,b,a,-2,-1,2,1,0,0",
        "c,1,-1,0,a,c,a,-1,-2,2,1,-1,1",
    ]


def test_thirds_stay_fractions_except_where_a_spreadsheet_would_see_a_date():
    biases = [
        parse_trace(export_trace(SAMPLES_CSV, "--rate 1/3", extension), extension)[2][-1]
        for extension in ("md", "tex", "csv")
    ]
    assert biases == ["1/3", "1/3", "0.3333333333333333"]


@pytest.mark.parametrize(
    ("extension", "expected"),
    [
        ("csv", r"'=1+1,a|b_&%,\input{x}\x1b"),
        ("md", r"=1+1 | a\|b\_\&% | \\input{x}\\x1b"),
        ("tex", r"=1+1 & a\textbar{}b\_\&\% & \textbackslash{}input\{x\}\textbackslash{}x1b"),
    ],
)
def test_special_characters_in_names_are_escaped(extension, expected):
    text = export_trace("=1+1,a|b_&%,\\input{x}\x1b,class\n1,2,3,p\n-1,0,1,q\n", "", extension)
    assert expected in text
    assert "\x1b" not in text


def test_a_long_trace_is_truncated_with_a_note(monkeypatch):
    monkeypatch.setattr(trace, "MAX_TRACE_CELLS", 110)
    assert "first 10 of 20 steps" in run_cli("train gates --trace steps.csv").stderr
    assert len(Path("steps.csv").read_text().splitlines()) == 12
