import pytest

from tests.formats.builders import get_label_names, get_notes


@pytest.mark.parametrize(
    ("name", "categories", "values", "labels"),
    [
        ("declared-na", ("EU", "NA"), [1, 0, 1, 0], ["null", "alt", "null", "alt"]),
        ("numeric-nominal", ("1.1", "1.10", "2"), [0, 1, 2, 0, 1], list("nynny")),
        ("escape", ("a\tb", "atb", "it's"), [0, 1, 2, 0], list("nyyn")),
    ],
)
def test_declared_values_are_kept_verbatim(load_case, name, categories, values, labels):
    dataset = load_case(f"arff-{name}.arff").dataset
    assert dataset.schema.features[0].categories == categories
    assert (dataset.x[:, 0].tolist(), get_label_names(dataset)) == (values, labels)


def test_only_an_unquoted_question_mark_is_missing(load_content):
    header = "@relation r\n@attribute a {'?',none,a,A,'50%'}\n@attribute class {n,y}\n@data\n"
    loaded = load_content(header + "'?',n\n?,y\nnone,n\na,y\nA,n\n'50%',y % remark\n")
    assert set(loaded.dataset.schema.features[0].categories) == {"?", "none", "a", "A", "50%"}
    assert loaded.report.missing_count == 1


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("attribute-weight", ["n", "y"]),
        ("nominal-comment", ["n", "y"]),
        ("nominal-spaces", ["n", "y"]),
        ("tab-quoted", ["no way", "y"]),
        ("weight-comment", ["n", "y"]),
        ("weight-space", ["n", "y"]),
        ("date", ["n", "y"]),
    ],
)
def test_the_grammar_of_weka_is_accepted(load_case, name, labels):
    dataset = load_case(f"arff-{name}.arff").dataset
    assert (dataset.x.tolist(), get_label_names(dataset)) == ([[1], [2]], labels)


def test_a_sparse_row_may_have_quoted_values_and_a_weight(load_content):
    header = "@relation r\n@attribute a numeric\n@attribute class {n,'y, sure'}\n@data\n"
    dataset = load_content(header + "{0 1} {2}\n{0 2,1 'y, sure'}, {0.5} % remark\n").dataset
    assert (dataset.x.tolist(), get_label_names(dataset)) == ([[1], [2]], ["n", "y, sure"])


def test_dates_are_ignored_even_if_they_look_like_numbers(load_case):
    assert load_case("arff-date.arff").report.ignored_columns == {
        "d": "dates or times",
        "e": "dates or times",
    }


def test_a_note_says_that_instance_weights_are_not_used(load_case):
    assert "the instance weights of 2 rows are not used" in get_notes(load_case("arff-weights.arff"))
