from dataclasses import replace

import pytest

from perceptron_tui.core.data.schema import Feature
from perceptron_tui.formats.align import load_with_schema
from perceptron_tui.formats.typed_input import parse_sample
from tests.formats.builders import CASES_DIRECTORY, CellXml, build_xlsx, get_label_names, get_notes

PERCENT_FILES = ["xlsx-percent.xlsx", "xlsx-percent.csv"]
LABELS = {"C2": "class", "C3": "u", "C4": "v"}


def build_sheet(first_cell, second_cell):
    """Return a sheet that starts at B2, with its cells in row order."""
    cells = {"B2": "rate", "B3": first_cell, "B4": second_cell} | LABELS
    return dict(sorted(cells.items(), key=lambda item: item[0][::-1]))


def read_first_column(name, schema):
    return load_with_schema(str(CASES_DIRECTORY / name), schema).x[:, 0].tolist()


@pytest.mark.parametrize("training_file", PERCENT_FILES)
def test_a_percentage_has_one_value_in_a_workbook_and_in_text(load_case, training_file):
    dataset = load_case(training_file).dataset
    assert dataset.x[:, 0].tolist() == [10, 20, 70, 80]
    assert [read_first_column(name, dataset.schema) for name in PERCENT_FILES] == [[10, 20, 70, 80]] * 2
    assert parse_sample("10%", dataset.schema) == [10]


def test_a_percentage_is_a_fraction_for_a_model_of_fractions(load_content):
    schema = load_content("rate,class\n0.1,low\n0.8,high\n").dataset.schema
    assert [read_first_column(name, schema) for name in PERCENT_FILES] == [[0.1, 0.2, 0.7, 0.8]] * 2
    assert float(parse_sample("10%", schema)[0]) == 0.1


def test_a_model_saved_without_a_convention_reads_percentages_as_it_was_trained(load_case):
    schema = replace(load_case("xlsx-percent.csv").dataset.schema, features=(Feature("rate"),))
    assert read_first_column("xlsx-percent.xlsx", schema) == [0.1, 0.2, 0.7, 0.8]
    assert read_first_column("xlsx-percent.csv", schema) == [10, 20, 70, 80]


@pytest.mark.parametrize(("number_format", "expected"), [("0.0%", [7, 1.234]), ('0.0"%"', [0.07, 0.01234])])
def test_only_a_format_that_scales_is_a_percentage(load_content, number_format, expected):
    sheet = build_sheet(CellXml('s="1"><v>0.07</v>'), CellXml('s="1"><v>0.01234</v>'))
    assert (
        load_content(build_xlsx(sheet, number_formats=[number_format])).dataset.x[:, 0].tolist() == expected
    )


def test_a_merged_value_holds_for_each_of_its_rows(load_case):
    assert get_label_names(load_case("xlsx-merged-label.xlsx").dataset) == ["cat"] * 3 + ["dog"] * 3


def test_a_merged_title_is_not_a_header(load_content):
    sheet = {"B1": "Results"} | build_sheet(2.5, "")
    dataset = load_content(build_xlsx(sheet, merged_ranges=["B1:C1", "B3:B4"])).dataset
    assert (dataset.schema.feature_names, dataset.x.tolist()) == (("rate",), [[2.5], [2.5]])


def test_formulas_without_saved_values_are_named(load_case, load_content):
    reason = load_case("xlsx-formula-uncached.xlsx").report.ignored_columns["double"]
    assert reason.startswith("formulas without saved values")
    sheet = build_sheet(CellXml("><f>1+1</f><v>2</v>"), CellXml("><f>1+2</f>"))
    assert '"rate" has 1 formula without saved values' in get_notes(load_content(build_xlsx(sheet)))
