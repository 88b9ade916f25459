import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.align import load_with_schema
from tests.formats.builders import CASES_DIRECTORY


def test_a_repeated_index_is_an_error(load_case, load_content):
    with pytest.raises(InputError, match="row 1: the index 1 is repeated"):
        load_case("svm-repeated.txt")
    with pytest.raises(InputError, match="row 2: the index 3 is repeated"):
        load_content("1 2:1 1:1\n-1 3:1 1:2 3:4\n")


def test_a_label_alone_is_a_row_of_zeros(load_case, load_content):
    schema = load_case("svm-train.txt").dataset.schema
    aligned = load_with_schema(str(CASES_DIRECTORY / "svm-empty-row.txt"), schema)
    assert (aligned.x.tolist(), schema.format_labels(aligned.labels)) == ([[0, 0, 0]], ["-1"])
    assert load_content("-1\n" * 50 + "1 2:3\n").dataset.x.tolist() == [[0, 0]] * 50 + [[0, 3]]


def test_vowpal_wabbit_is_rejected_by_name(load_case):
    with pytest.raises(InputError, match="Vowpal Wabbit"):
        load_case("vowpal-wabbit.txt")


@pytest.mark.parametrize(
    "text",
    ["1 | size:1 mass:9\n0 | size:2\n", "1 2 'a|f x1:0.5\n-1 |text free words\n", "1 | 1:2\n0 | 2:1\n"],
)
def test_other_forms_of_vowpal_wabbit_are_rejected_by_name(load_content, text):
    with pytest.raises(InputError, match="Vowpal Wabbit"):
        load_content(text)


def test_bar_separated_text_is_not_vowpal_wabbit(load_content):
    assert load_content("1 | 10:30 | cat\n2 | 11:45 | dog\n").report.format_name == "bar-separated text"
