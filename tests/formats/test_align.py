import numpy as np
import pytest

from perceptron_tui.core.data.schema import Feature, Schema, create_numbered_features
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.align import load_with_schema, parse_rows

SCHEMA = Schema(
    (Feature("petal width"), Feature("sky", ("rain", "sun"))),
    ("no", "yes"),
    label_name="play",
    source_columns=("id", "play", "petal width", "sky"),
)
POINTS = Schema(create_numbered_features(2), ("0", "1"))
BITS = Schema(create_numbered_features(4), ("few", "many"), shape=(4,))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("sky,extra,play,petal width\nsun,9,yes,1.5\nrain,9,no,2\n", [1, 0]),
        ("Petal.Width;SKY\n1,5;Sun\n2;rain\n", None),
        ("petal width,sky,class\n1.5,sun,yes.\n2,rain,\n", [1, -1]),
        ("7,yes,1.5,sun\n8,no,2,rain\n", [1, 0]),
        ("7,1.5,sun\n8,2,rain\n", None),
        ("1.5,sun\n2,rain\n", None),
        ("1.5,sun,yes\n2,rain,no\n", [1, 0]),
    ],
)
def test_columns_are_matched_by_name_or_position(write_file, text, labels):
    aligned = load_with_schema(write_file(text), SCHEMA)
    assert (aligned.schema, aligned.x.tolist()) == (SCHEMA, [[1.5, 1], [2, 0]])
    assert labels == (None if aligned.labels is None else aligned.labels.tolist())


def test_unseen_categories_and_classes_are_appended(write_file):
    aligned = load_with_schema(write_file("petal width,sky,play\n1,fog,maybe\n,,no\n"), SCHEMA)
    assert aligned.schema.features[1].categories == ("rain", "sun", "fog")
    assert (aligned.schema.classes, aligned.labels.tolist()) == (("no", "yes", "maybe"), [2, 0])
    np.testing.assert_array_equal(aligned.x, [[1, 2], [np.nan, np.nan]])
    assert "fog" in aligned.notes[0] and "maybe" in aligned.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sky,play\nsun,yes\n", 'lacks the feature column "petal width"'),
        ("petal width,sky\nwide,sun\n", 'row 2, column "petal width": "wide" is not a number'),
        ("1,2,3,4,5,6\n", "6 values"),
    ],
)
def test_a_file_that_does_not_match_is_rejected_with_its_cause(write_file, text, message):
    with pytest.raises(InputError, match=message):
        load_with_schema(write_file(text), SCHEMA)


def test_a_sparse_file_may_have_fewer_or_more_features(load_content, write_file):
    schema = load_content("1 1:1 3:1\n-1 2:1\n").dataset.schema
    assert load_with_schema(write_file("+1 2:5\n"), schema).x.tolist() == [[0, 5, 0]]
    aligned = load_with_schema(write_file("+1 1:4 9:5\n"), schema)
    assert (aligned.x.tolist(), aligned.labels.tolist()) == ([[4, 0, 0]], [1])


def test_labels_may_be_a_second_file(write_file):
    assert load_with_schema(
        write_file("1,2\n3,4\n"), POINTS, write_file("1\n0\n", "labels")
    ).labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("text", "x", "labels"),
    [
        ("1.5,2", [[1.5, 2]], None),
        ("-1.5 2", [[-1.5, 2]], None),
        ("1, 2, 1", [[1, 2]], [1]),
        ("0,1", [[0, 1]], None),
        ("1,5;2", [[1.5, 2]], None),
        ("1,5\t2,5\t0\r\n3\t4\t1\r\n", [[1.5, 2.5], [3, 4]], [0, 1]),
        ("x2\tx1\tclass\n1\t2\t1", [[2, 1]], [1]),
        ("a,b\n1,2", [[1, 2]], None),
        ("1,", [[1, np.nan]], None),
        ("1,2,", [[1, 2]], None),
        ("1,2,new", [[1, 2]], [2]),
        ("01", [[0, 1]], None),
    ],
)
def test_typed_and_pasted_rows_are_read(text, x, labels):
    aligned = parse_rows(text, POINTS)
    np.testing.assert_array_equal(aligned.x, x)
    assert labels == (None if aligned.labels is None else aligned.labels.tolist())


@pytest.mark.parametrize(
    ("text", "message"),
    [("1,abc", '"abc" is not a number'), ("abc,def", '"abc"'), ("1", "1 value"), ("", "no rows")],
)
def test_an_invalid_typed_row_is_rejected_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_rows(text, POINTS)


def test_one_row_of_words_is_data():
    schema = Schema((Feature("a", ("u", "v")), Feature("b", ("u", "v"))), ("no", "yes"))
    assert parse_rows("v,u", schema).x.tolist() == [[1, 0]]
    assert parse_rows("p,q", schema).x.tolist() == [[2, 2]]


def test_a_string_of_bits_is_a_sample():
    aligned = parse_rows("1011 many\n0001 few", BITS)
    assert (aligned.x.tolist(), aligned.labels.tolist()) == ([[1, 0, 1, 1], [0, 0, 0, 1]], [1, 0])
    with pytest.raises(InputError, match="3 bits where 4"):
        parse_rows("101", BITS)


def test_outputs_follow_the_features():
    schema = Schema(create_numbered_features(2), ("left", "right"), is_multilabel=True)
    assert parse_rows("5,6,yes,0", schema).labels.tolist() == [[1, 0]]


def test_a_header_locates_the_label_when_the_model_has_no_names(load_content, write_file):
    schema = load_content("u,1.5,2.5\nv,3.5,4.5\nu,1.5,0.5\n").dataset.schema
    aligned = load_with_schema(write_file("Id,a,b,class\n1,5,6,v\n2,7,8,u\n"), schema)
    assert (aligned.x.tolist(), aligned.labels.tolist()) == ([[5, 6], [7, 8]], [1, 0])


def test_images_may_have_their_label_at_the_other_end(load_content, write_file):
    rows = [[index % 2, 0, 50 + index, 90, 0] for index in range(12)]
    first, last = (
        "\n".join(",".join(map(str, row[shift:] + row[:shift])) for row in rows) for shift in (0, 1)
    )
    dataset = load_content(first, label=("1",), shape=(2, 2)).dataset
    aligned = load_with_schema(write_file(last), dataset.schema)
    assert (aligned.x.tolist(), aligned.labels.tolist()) == ([row[1:] for row in rows], [0, 1] * 6)
