"""`worksheet` and `grade`, as a teacher uses them."""

import csv
import datetime
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.cli.runner import run_cli, run_cli_json

pytestmark = pytest.mark.usefixtures("working_directory")

EXACT_OPTIONS = [
    "",
    "--course negnevitsky",
    "--course fausett --margin 0.2 --deltas",
    "--course mitchell --difficulty hard",
    "--course freund-schapire --kind classes",
    "--course li-hang --dual",
    "--kind classes --order shuffle",
    "--kind bits --difficulty easy --rate 1/3",
    "--algorithm delta",
    "--algorithm delta --batch-size all --l2 0.5 --l1 0.1",
    "--algorithm hebb --targets bipolar",
    "--algorithm passive-aggressive --kind classes",
    "--batch-size 2 --class-weight balanced",
    "--degree 2",
    "gates:and",
    "lines --updates 4-9",
]
# Worked by hand from w = (0.5, -1) and b = 1, with the rate 0.5.
PROBLEM_CSV = "x1,x2,class\n2,1,0\n1,3,1\n0,-2,1\n"
PROBLEM_OPTIONS = "--init 0.5,-1 --bias 1 --rate 0.5 --epochs 2"
KEY = """\
epoch,row,x1,x2,target,score,output,error,w1,w2,b
start,,,,,,,,0.5,-1,1
1,1,2,1,0,1,1,-1,-0.5,-1.5,0.5
1,2,1,3,1,-4.5,0,1,0,0,1
1,3,0,-2,1,1,1,0,0,0,1
2,1,2,1,0,1,1,-1,-1,-0.5,0.5
2,2,1,3,1,-2,0,1,-0.5,1,1
2,3,0,-2,1,-1,0,1,-0.5,0,1.5
"""


def read_rows(path):
    return list(csv.reader(Path(path).read_text("utf-8").splitlines()))


def grade_text(text, problem_options=PROBLEM_OPTIONS, encoding="utf-8"):
    Path("problem.csv").write_text(PROBLEM_CSV)
    run_cli(f"train problem.csv {problem_options} --save problem.perceptron")
    Path("answers.csv").write_bytes(text.encode(encoding, "replace"))
    return run_cli_json("grade problem.perceptron answers.csv")["results"][0]


@pytest.mark.parametrize("options", EXACT_OPTIONS)
def test_the_trace_of_each_problem_gets_full_marks_and_its_blank_table_none(options):
    updates = "" if "--updates" in options else "--updates 4-6"
    run_cli(f"worksheet {options} {updates} --variants 2 --seed 3 --output sheets")
    result = run_cli_json("train sheets/problem-02.perceptron --trace trace.csv")
    assert 4 <= sum(result["updates"]) <= (6 if updates else 9)
    assert result["stop"] == "converged" or "--algorithm" in options
    trace, blank = read_rows("trace.csv"), read_rows("sheets/answers-02.csv")
    assert blank[:2] == trace[:2]
    for blank_row, row in zip(blank[2:], trace[2:], strict=True):
        assert blank_row[-1] == ""
        assert all(cell in ("", expected) for cell, expected in zip(blank_row, row, strict=True))
    command = "grade sheets/problem-02.perceptron trace.csv sheets/answers-02.csv sheets/answers-01.csv"
    full, empty, other = run_cli_json(f"{command} --tolerance 1e-9")["results"]
    assert (full["score"], full["first_error"]) == (1, None)
    assert (empty["score"], empty["first_error"]["cause"]) == (0, "left blank")
    assert other["error"]


def test_a_seed_reproduces_distinct_variants_and_never_replaces_answers():
    for directory in ("first", "second", "second"):
        run_cli(f"worksheet --variants 30 --updates 4-6 --seed 1 --output {directory}")
    tables = [path.read_text() for path in sorted(Path("first").glob("answers-*.csv"))]
    assert len(set(tables)) == 30
    assert tables == [path.read_text() for path in sorted(Path("second").glob("answers-*.csv"))]
    Path("first/answers-02.csv").write_text("a student's work")
    result = run_cli("worksheet --variants 30 --updates 4-6 --seed 1 --output first", check=False)
    assert "answers-02.csv" in result.stderr
    assert Path("first/answers-02.csv").read_text() == "a student's work"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("gates:xor", "may not be linearly separable"),
        ("gates:or --init zeros --bias 0 --variants 30", "found only"),
        ("gates:or --init zeros --bias 0 --updates 50", "change --updates"),
        ("--updates 6-4", "a range such as 4-6"),
        ("--algorithm logistic", "not exact"),
        ("digits", "784 features are too many"),
    ],
)
def test_an_impossible_request_is_rejected_with_the_reason(options, expected):
    result = run_cli(f"worksheet {options} --output sheets", check=False)
    assert (result.exit_status, expected in result.stderr, Path("sheets").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("last_row", "column", "cause"),
    [
        ("-2,0,1,-0.5,0,1.5", "score", "bias forgotten"),
        ("1.5,1,0,-0.5,1,1", "score", "stale weights"),
        ("-1,1,0,-0.5,1,1", "output", "wrong comparison"),
        ("-1,-1,1,-0.5,0,1.5", "output", "other notation"),
        ("-1,0,-1,-0.5,2,0.5", "error", "wrong sign"),
        ("-1,0,1,-0.5,2,0.5", "w2", "wrong sign"),
        ("-1,0,1,-0.5,-1,2", "w2", "rate forgotten"),
        ("-1,0,1,-0.5,0,1", "b", "bias forgotten"),
        (",0,1,-0.5,0,1.5", "score", "left blank"),
        ("-1,0,1,-0.5,1,1", "w2", "update missed"),
        ("-1,0,1,-0.5,7,1.5", "w2", "arithmetic"),
        ("=cmd|x,0,1,-0.5,0,1.5", "score", "not a number"),
    ],
)
def test_the_cause_of_a_mistake_is_named(last_row, column, cause):
    result = grade_text(KEY.replace("-1,0,1,-0.5,0,1.5", last_row))
    first_error = result["first_error"]
    assert (result["marks"], first_error["step"], first_error["column"], first_error["cause"]) == (
        5,
        6,
        column,
        cause,
    )


@pytest.mark.parametrize(
    ("followed_options", "cause"),
    [
        ("--rule ge --init 0,0 --rate 0.5 --epochs 1", "tie broken the other way"),
        ("--algorithm hebb --init 1,-2 --bias -1 --rate 0.5", "update on a correct sample"),
    ],
)
def test_another_rule_is_recognized(followed_options, cause):
    Path("problem.csv").write_text(PROBLEM_CSV)
    trace = run_cli(f"train problem.csv {followed_options} --trace -").stdout
    options = re.sub(r"--rule ge|--algorithm hebb", "", followed_options) + " --epochs 1"
    assert grade_text(trace, options)["first_error"]["cause"] == cause


def test_one_mistake_costs_one_mark_whether_or_not_it_propagates():
    head = KEY.partition("2,1,2,1,0")[0]
    carried = head + "2,1,2,1,0,1,1,-1,-1,2,0.5\n2,2,1,3,1,5.5,1,0,-1,2,0.5\n2,3,0,-2,1,-3.5,0,1,-1,1,1\n"
    miscopied = KEY.replace("-1,-0.5,0.5", "-1,2,0.5")
    for text in (carried, miscopied):
        result = grade_text(text)
        assert result["score"] == 5 / 6
        assert result["first_error"] == {
            "step": 4,
            "column": "w2",
            "expected": -0.5,
            "actual": 2,
            "cause": "arithmetic",
        }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (KEY.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "cp1252"),
        ("Name: Zoë\n\n" + KEY.replace(",", "\t").replace("-", "−").upper(), "utf-16"),
        (KEY.replace("1,1,0,0,0,1\n", "1,1,0,,,\n").replace("0.5", "1/2") + ",,,\n", "utf-8-sig"),
        (re.sub(r"-([\d.]+)", r"(\1)", KEY), "utf-8"),
        (re.sub(r"-([\d.]+)", r"\1-", KEY).replace("start,,,,,,,,0.5", "start,,,,,,,,#REF!"), "utf-8"),
        ("".join(f"note,{line}" for line in KEY.splitlines(keepends=True)).replace("1.5", "1.496"), "utf-8"),
    ],
)
def test_tables_are_read_as_students_save_them(text, encoding):
    assert grade_text(text, encoding=encoding)["score"] == 1


def test_a_class_is_marked_past_unreadable_files():
    grade_text(KEY.replace("-4.5", "\x1b[2J"))
    workbook = openpyxl.Workbook()
    for row in csv.reader(KEY.splitlines()):
        workbook.active.append([float(cell) if re.fullmatch(r"[-.\d]+", cell) else cell for cell in row])
    # What a spreadsheet makes of 1/2.
    workbook.active["K3"] = datetime.date(2027, 1, 2)
    workbook.save("full.xlsx")
    Path("photo.csv").write_bytes(b"\xff\xd8\xff")
    result = run_cli("grade problem.perceptron photo.csv full.xlsx missing.csv answers.csv")
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[1:]] == [
        "photo.csv – – unreadable",
        "full.xlsx 6/6 100%",
        "missing.csv – – unreadable",
        r'answers.csv 5/6 83.3% step 2, score is "\x1b[2J", not −4.5: not a number',
        "Mean 91.7% over 2 files. Answers may be off by less than 0.01.",
        "Commonest causes: not a number (1 file).",
    ]
    assert "photo.csv: this is a JPEG image" in result.stderr


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX Live")
def test_latex_compiles_and_fits_the_page():
    names = f"α,x₁,größe,中文,\\bad{{$}}_^~%&#[*,{'W' * 150},class"
    Path("names.csv").write_text(
        f"{names}\n0,0,1,1e-30,1,1,≤50K\n0,1,1,0,1,0,≤50K\n1,0,0,0,0,1,>50K $$\n", "utf-8"
    )
    Path("exact.csv").write_text(Path("names.csv").read_text("utf-8").replace("1e-30", "0"), "utf-8")
    run_cli("train names.csv --trace names.tex")
    run_cli("train animals --epochs 6 --keep average --trace long.tex")
    run_cli("worksheet exact.csv --format tex --output . --course fausett --deltas")
    Path("paper.tex").write_text(r"\documentclass{article}\begin{document}\input{names}Text.\end{document}")
    for name in ("names", "long", "worksheet-01", "key-01", "paper"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        log = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
        assert "Output written" in log and "Overfull" not in log, log
    assert r"$1 \times 10^{-30}$" in Path("names.tex").read_text()
