import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.readers import delimited
from tests.formats.builders import build_csv, get_measurement


def build_column(name, cells, row_count=40):
    """Return a CSV whose first column cycles through cells."""
    return build_csv(
        f"{name},size,class", lambda row: (cells[row % len(cells)], get_measurement(row), row % 2), row_count
    )


def test_na_among_similar_codes_is_a_value(load_case):
    loaded = load_case("na-category.csv")
    assert (loaded.dataset.schema.features[0].categories, loaded.report.missing_count) == (
        ("AS", "EU", "NA"),
        0,
    )
    assert load_case("na-class.csv").report.class_counts == {"AS": 20, "EU": 20, "NA": 20}


@pytest.mark.parametrize(
    ("cells", "is_value"),
    [
        (["NA", "EMEA", "APAC"], True),
        (["na", "fr", "de"], True),
        (["NA"] * 200 + ["ZA"] * 200, True),
        (["NA", "MALE", "FEMALE"], False),
        (["NA", "YES", "NO"], False),
        (["NA", "M", "F"], False),
        (["NA", "Gd", "TA"], False),
    ],
)
def test_na_is_missing_unless_the_other_values_resemble_it(load_content, cells, is_value):
    feature = load_content(build_column("region", cells, 400)).dataset.schema.features[0]
    assert (cells[0] in feature.categories) == is_value


def test_codes_with_leading_zeros_are_categories(load_case):
    categories = load_case("zip-code.csv").dataset.schema.features[0].categories
    assert categories == ("01001", "02002", "30003", "60004", "90005")


@pytest.mark.parametrize("min_columnar_cells", [0, 2**30])
@pytest.mark.parametrize(
    "cells",
    [["30003"] * 300 + ["01001"] + ["60004"] * 99, ["22"] * 300 + ["01"] + ["30"] * 99, ["01", "2", "030"]],
)
def test_leading_zeros_are_kept_wherever_they_occur(load_content, monkeypatch, min_columnar_cells, cells):
    monkeypatch.setattr(delimited, "MIN_COLUMNAR_CELLS", min_columnar_cells)
    text = build_column("area", cells, 400)
    assert load_content(text).dataset.schema.features[0].categories == tuple(sorted(set(cells), key=int))


def test_a_single_leading_zero_does_not_make_a_column_categorical(load_content):
    assert load_content(build_column("age", ["07", *range(61, 0, -2)])).dataset.x[:2, 0].tolist() == [7, 61]


def test_a_fixed_width_export_stays_numeric(load_content):
    assert load_content("007,012,100,a\n120,003,045,b\n").dataset.x.tolist() == [[7, 12, 100], [120, 3, 45]]


def test_an_id_with_gaps_is_ignored(load_case):
    assert load_case("id-with-gaps.csv").report.ignored_columns == {"EmployeeNumber": "an id"}


@pytest.mark.parametrize(
    ("name", "is_id"),
    [("order_no", True), ("Invoice #", True), ("customer", True), ("casino", False), ("age", False)],
)
def test_the_name_decides_whether_increasing_integers_are_an_id(load_content, name, is_id):
    report = load_content(build_column(name, [3 * row + row % 2 for row in range(40)])).report
    assert (name in report.ignored_columns) == is_id


def test_a_few_alphanumeric_codes_among_integers_are_not_typos(load_content):
    tickets = ["A/5 21171", *range(113_803, 113_820), "PC 17599"]
    assert "ticket" in load_content(build_column("Ticket", tickets, 19).lower()).report.ignored_columns
    with pytest.raises(InputError, match='"l13820" is not a number'):
        load_content(build_column("mass", [*tickets[1:-1], "l13820"], 18))


def test_every_prefix_of_titanic_opens(load_content, shared_data):
    lines = (shared_data / "titanic.csv").read_text().splitlines(keepends=True)
    for line_count in range(6, 60):
        report = load_content("".join(lines[:line_count])).report
        assert (report.row_count, report.label_name) == (line_count - 1, "Survived")


def test_thousands_of_repeating_levels_are_a_feature(load_content):
    text = build_column("city", [f"city {number}" for number in range(5_000)], 15_000)
    assert len(load_content(text).dataset.schema.features[0].categories) == 5_000
