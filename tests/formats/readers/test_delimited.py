import csv
import gzip
import io
import random
import sys

import numpy as np
import pytest

from perceptron_tui.core.errors import InputError, OperationCancelledError
from perceptron_tui.formats.readers import delimited
from perceptron_tui.formats.registry import read_table
from perceptron_tui.formats.to_dataset import load_dataset

BODY = "1.5,20,né\n-2,31.25,oui\n3,4,né\n0.25,5,oui\n"
PLAIN = "a,b,kind\n" + BODY
X = [[1.5, 20], [-2, 31.25], [3, 4], [0.25, 5]]
DECIMAL_COMMAS = PLAIN.replace(",", ";").replace(".", ",")

VARIANTS = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "doubled tabs": PLAIN.replace(",", "\t").replace("3\t4", "3\t\t4"),
    "bars": PLAIN.replace(",", "|"),
    "runs of spaces": PLAIN.replace(",", "   ").replace("\n", " \n "),
    "a sentence above spaces": "My data from the lab today\n" + PLAIN.replace(",", " "),
    "single quotes": "'" + PLAIN.replace(",", "','").replace("\n", "'\n'")[:-1],
    "Markdown": "|" + f"a,b,kind\n---,---,---\n{BODY}".replace(",", " | ").replace("\n", "|\n|")[:-1],
    "space after commas": PLAIN.replace(",", ", "),
    "decimal commas": DECIMAL_COMMAS,
    "decimal commas and spaces": DECIMAL_COMMAS.replace(";", " "),
    "quoted decimal commas": '"' + DECIMAL_COMMAS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no final newline": PLAIN[:-1],
    "empty rows": PLAIN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separators below the header": "a,b,kind\n" + BODY.replace("\n", ",\n"),
    "title": "Results of 2024\n\n" + PLAIN,
    "padded title": "Results,,\n,,\n" + PLAIN,
    "metadata": "Exported:,2024-01-01\nRows,4\n\n" + PLAIN,
    "comments": "# one, two, three\n" * 200 + PLAIN.replace("3,4", "# a remark\n3,4"),
    "commented header": "# " + PLAIN,
    "units": "a,b,kind\ncm,kg,\n" + BODY,
    "dashes for units": "a,b,kind\n-,-,-\n" + BODY,
    "group names": "size,size,answer\n" + PLAIN,
    "declared separator": "sep=;\n" + DECIMAL_COMMAS,
    "note below": PLAIN + "\nSource: my notebook\n",
    "padded note below": PLAIN + "Source: my notebook,,\n",
    "totals": PLAIN + "Total,60.25,\n",
    "header repeated": PLAIN.replace("3,4", "a,b,kind\n3,4"),
    "code fence": f"```csv\n{PLAIN}```\n",
    "pandas index": ",a,b,kind\n" + "".join(f"{index},{row}\n" for index, row in enumerate(BODY.split())),
    "R row names": '"a" "b" "kind"\n'
    + "".join(f'"{index + 1}" {row.replace(",", " ")}\n' for index, row in enumerate(BODY.split())),
    "UTF-8 with a BOM": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "Windows-1252 of even length": (PLAIN + "\n").encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.fixture(autouse=True, params=["row splitter", "Polars"])
def select_parser(request, monkeypatch):
    """Run each test both ways. Small blocks put every kind of row at the boundary of one."""
    if request.param == "Polars":
        monkeypatch.setattr(delimited, "MIN_COLUMNAR_CELLS", 0)
        monkeypatch.setattr(delimited, "MAX_FOOTER_ROWS", 2)
        monkeypatch.setattr(delimited, "BATCH_BYTES", 64)
    else:
        monkeypatch.setattr(delimited, "MIN_COLUMNAR_CELLS", sys.maxsize)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_of_a_table_gives_the_same_dataset(load_content, variant):
    dataset = load_content(VARIANTS[variant]).dataset
    assert (dataset.schema.feature_names, dataset.schema.classes) == (("a", "b"), ("né", "oui"))
    assert (dataset.x.tolist(), dataset.labels.tolist()) == (X, [0, 1, 0, 1])


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(PLAIN.encode()))))
    assert load_dataset("-").dataset.x.tolist() == X


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ("x1", "x2", "x3"), 4),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,1\n", ("x1", "x2", "x3"), 4),
        ("0,1,2\n3,4,1\n5,6,2\n", ("x1", "x2", "x3"), 3),
        ("1,a\n2,b\n", ("x1", "x2"), 2),
        ("x,y\n1,a\n2,b\n", ("x", "y"), 2),
        ("?,2,a\n1,3,b\n2,3,a\n", ("x1", "x2", "x3"), 3),
        ("0,1,2\n0.5,1.5,1\n0.2,2.5,0\n", ("0", "1", "2"), 2),
        ("2019,2020,label\n5,6,a\n7,8,b\n", ("2019", "2020", "label"), 2),
        ("sky,wind,play\nsun,low,yes\nrain,low,no\nsun,high,no\n", ("sky", "wind", "play"), 3),
        ("sun,low,yes\nrain,low,no\nsun,high,no\nsun,low,yes\n", ("x1", "x2", "x3"), 4),
        ("a,a,,class\n1,2,3,u\n", ("a", "a (2)", "x3", "class"), 1),
        ("petal width   kind\n1   u\n2   v\n3   u\n", ("petal width", "kind"), 3),
        ("#,size,class\n1,2,u\n2,3,v\n", ("#", "size", "class"), 2),
        ("% fat,size,class\n1,2,u\n2,3,v\n", ("% fat", "size", "class"), 2),
        ("# of legs,size,class\n1,2,u\n2,3,v\n", ("# of legs", "size", "class"), 2),
        ("petal width\tkind\n1\tIris setosa\n2\tIris virginica\n", ("petal width", "kind"), 2),
        ("colour,size,class\n#ff0000,2,u\n#00ff00,3,v\n", ("colour", "size", "class"), 2),
    ],
)
def test_a_header_is_distinguished_from_data(write_file, text, names, rows):
    table = read_table(write_file(text))
    assert (table.names, len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1\xa0234,5", "−2", "7"], [1234.5, -2, 7]),
        (["$5.50", "-$2", "12%"], [5.5, -2, 12]),
        (["1e-3", ".5", "+2."], [0.001, 0.5, 2]),
        (["1", "NA", "?", "", "-", "#N/A", "null", "2", "3"], [1, *[np.nan] * 6, 2, 3]),
    ],
)
def test_numbers_are_read_in_their_local_spelling(load_content, cells, values):
    text = "v;class\n" + "".join(f"{cell};a\n" for cell in cells)
    np.testing.assert_array_equal(load_content(text).dataset.x[:, 0], values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("31.25", "1.2.3"), 'row 3, column "b": "1.2.3" is not a number'),
        (BODY.replace("20", "2o"), 'row 1, column "x2": "2o" is not a number'),
        (PLAIN.replace("31.25", "3_1"), '"3_1" is not a number'),
        (PLAIN.replace("31.25", "inf"), '"inf" is not a finite number'),
        (PLAIN.replace("31.25", "1e999"), '"1e999" is not a finite number'),
        (PLAIN.replace("31.25", "3\x1b]0;x"), r'"3\x1b]0;x" is not a number'),
        ("a,class\n1o,u\n2,v\n3,u\n4,v\n", 'row 2, column "a": "1o" is not a number'),
        ("1o,u\n2,v\n3,u\n4,v\n", 'row 1, column "x1": "1o" is not a number'),
        (PLAIN.replace("3,4,", "3,"), "row 4 has 2 cells where the table has 3"),
        (PLAIN.replace("1.5,", ""), "row 2 has 2 cells"),
        (BODY.replace("1.5,", ""), "row 1 has 2 cells"),
        (PLAIN + "7,8", "row 6 has 2 cells"),
        (PLAIN.replace("3,4,", "3,4,5,"), "row 4 has 4 cells"),
        (PLAIN.replace("4,né", '4,"né'), "row 4: a quotation mark"),
        ("v;class\n1,234;a\n2,500;b\n", '"1,234" could be 1234 or 1.234'),
        ("a,b,class\n", "no rows of data"),
        ("\n\n", "no rows of data"),
        ("", "empty"),
        ("1\n2\n", "only one column"),
    ],
)
def test_an_error_names_its_row_and_column(load_content, text, message):
    with pytest.raises(InputError) as error_info:
        load_content(text)
    assert message in str(error_info.value)


def test_a_late_typo_or_accent_in_a_long_file_is_found(load_content):
    body = "a,b,class\n" + "1.5,2,u\n3,4,v\n" * 30_000
    with pytest.raises(InputError, match='row 60002, column "b": "4x"'):
        load_content(body + "3,4x,v\n" + "1,2,u\n" * 100)
    assert load_content((body + "1,2,é\n").encode("cp1252")).report.class_counts == {
        "u": 30_000,
        "v": 30_000,
        "é": 1,
    }


def test_pixels_stay_uint8_beside_an_id_and_a_word(write_file):
    pixels = np.random.default_rng(0).integers(0, 256, (400, 784))
    header = ",".join(["id", *(f"pixel{index}" for index in range(784)), "label"])
    rows = [",".join(map(str, [index, *row, "ab"[index % 2]])) for index, row in enumerate(pixels)]
    path = write_file("\n".join([header, *rows]))
    assert read_table(path).matrix.dtype == np.uint8
    dataset = load_dataset(path).dataset
    assert (dataset.x.dtype, dataset.schema.shape) == (np.uint8, (28, 28))
    np.testing.assert_array_equal(dataset.x, pixels)


@pytest.mark.parametrize("seed", range(12))
def test_what_the_csv_module_writes_is_read_back(load_content, seed):
    rng = random.Random(seed)
    separator = rng.choice(",;\t")
    decimal_separator = rng.choice("..,")
    words = ["red", "dark, blue", 'say "hi"', "two\nlines", "semi;colon"][: rng.randint(2, 5)]
    x = np.array(
        [
            [rng.randint(0, 255 + 45 * (row > 100)), round(rng.gauss(0, 50), 2), rng.randint(-3, 3)]
            for row in range(200)
        ]
    )
    x[rng.sample(range(200), 5), 1] = np.nan
    labels = [rng.choice(words) for _ in x]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    writer.writerow(["a", "b", "c", "class"])
    for row, label in zip(x, labels, strict=True):
        writer.writerow(
            [*(f"{value:g}".replace(".", decimal_separator).replace("nan", "") for value in row), label]
        )
    dataset = load_content(text.getvalue()).dataset
    np.testing.assert_array_equal(dataset.x, x)
    assert [dataset.schema.classes[label] for label in dataset.labels] == labels


def test_progress_rises_to_one_and_can_cancel(write_file, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_BLOCK_BYTES", 2**18)
    path = write_file("a,b,class\n" + "1.5,2,u\n3,4,v\n" * 50_000)
    fractions = []
    read_table(path, fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1 and len(set(fractions)) > 3

    def cancel_reading(fraction):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        read_table(path, cancel_reading)


def test_a_unit_that_a_whole_column_shares_is_dropped_and_mixed_units_are_not(load_content):
    loaded = load_content("length,mass,class\n39.5 mm,1 kg,a\n,5 g,b\n40mm,1 kg,a\n41 mm,5 g,b\n")
    length, mass = loaded.dataset.schema.features
    assert loaded.dataset.x[[0, 2, 3], 0].tolist() == [39.5, 40, 41]
    assert (length.categories, mass.categories) == ((), ("1 kg", "5 g"))
    assert '"length" is read as numbers, without its mm' in loaded.report.notes


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "unpaired_sentences",
    [
        {3: '" The mark is never closed'},
        {3: '"It opens here', 9: 'and is "closed" by chance'},
        {3: '"It opens here', 9: 'and ends a later cell"'},
        {0: '"It opens the file', 5: '"And again', 19: '"And ends it'},
    ],
)
def test_an_unpaired_quotation_mark_loses_no_row(write_file, separator, unpaired_sentences):
    rows = [[unpaired_sentences.get(row, f"This is sentence {row}"), str(row % 2)] for row in range(20)]
    table = read_table(write_file("".join(separator.join(row) + "\n" for row in rows)))
    assert table.format_rows(100) == rows
    assert "unpaired quotation mark" in table.notes[-1]


def test_a_multiline_cell_is_one_row_and_is_reported(write_file):
    table = read_table(write_file('text,class\nshort,0\n"one, two\nthree",1\nlast,0\n'))
    assert table.format_rows(9) == [["short", "0"], ["one, two\nthree", "1"], ["last", "0"]]
    assert table.row_numbers.tolist() == [2, 3, 5]
    assert table.notes == ("found 1 row with a quoted cell that spans several lines; the first is row 3",)


def test_a_cell_may_be_as_long_as_a_line(load_content):
    text = "note,size,class\n" + "".join(f"note {row},{row}.5,{'ab'[row % 2]}\n" for row in range(9))
    loaded = load_content(text.replace("note 3", '"' + "long " * 30_000 + '"'))
    assert loaded.dataset.x[:, 0].tolist() == [row + 0.5 for row in range(9)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("300,2,red", ["300", "2", "red"]),
        ("NA, 2 ,", ["", "2", ""]),
        ('1,,"dark, blue"', ["1", "", "dark, blue"]),
        ('1, 2, "dark, blue"', ["1", "2", "dark, blue"]),
        ("9007199254740993,$2,red", ["9007199254740993", "$2", "red"]),
        (' "1",2,red', ["1", "2", "red"]),
        ("x^,2,red", ["x^", "2", "red"]),
        ("", None),
        (" , ,", None),
        ("# a comment", None),
        ("a,b,class", None),
    ],
)
def test_an_irregular_line_deep_in_a_file_is_read_as_at_its_top(write_file, line, expected):
    body = "7,1.5,red\n8,2.5,blue\n" * 100
    table = read_table(write_file(f"a,b,class\n{body}{line}\n{body}"))
    body_rows = [["7", "1.5", "red"], ["8", "2.5", "blue"]] * 100
    rows = [[cell.removesuffix("e0") for cell in row] for row in table.format_rows(500)]
    assert rows == [*body_rows, *([expected] if expected else []), *body_rows]
    assert table.row_numbers[-1] == 402


@pytest.mark.parametrize("line", ["1,2", '"1,2",3', "1,2,red,4"])
def test_a_ragged_row_deep_in_a_file_is_an_error(load_content, line):
    body = '7,1.5,\n8,2.5,"dark, blue"\n' * 100
    with pytest.raises(InputError, match=r"row 202 has \d cells where the table has 3"):
        load_content(f"a,b,class\n{body}{line}\n{body}")


def test_a_column_that_repeats_only_after_many_distinct_texts_has_each_text_once(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MIN_COLUMNAR_CELLS", 0)
    names = [f"name {index % 2_500}" for index in range(3_000)]
    path = tmp_path / "names.csv"
    path.write_text("name,size\n" + "".join(f"{name},{len(name)}\n" for name in names))
    column = read_table(str(path)).get_column(0)
    assert column.distinct_text_count == 2_500
    assert [column.texts[code] for code in column.values] == names
