import csv
import io

import pytest

from perceptron_tui.formats.writers.tables import export_dataset


def build_table(name, template, distinct_count=40):
    buffer = io.StringIO()
    words = [
        "".join(chr(ord("a") + int(digit)) for digit in f"{row % distinct_count + 100}") for row in range(40)
    ]
    rows = [
        [template.format(word=word, Word=word.title(), row=row), row % 7 / 2, "ab"[row % 2]]
        for row, word in enumerate(words)
    ]
    csv.writer(buffer).writerows([[name, "size", "class"], *rows])
    return buffer.getvalue()


def list_text_columns(loaded):
    return [feature.name for feature in loaded.dataset.schema.features if feature.is_text]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("remark", "We liked the {word}, mostly."),
        ("remark", "Stocks Fall As {Word} Fears Grip The Market"),
        ("remark", "этот фильм {word} очень хорош"),
        ("remark", "这部电影非常好看{word}"),
        ("review_text", "Great {Word}"),
    ],
)
def test_sentences_become_text_features(load_content, name, template):
    assert list_text_columns(load_content(build_table(name, template))) == [name]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("passenger", "{Word}, Mrs. John Bradley (Florence Briggs)"),
        ("car name", "ford gran {word} wagon"),
        ("ticket", "STON/O2. {row} A{row}"),
        ("place", "{row} {Word} Street, Apt. 4, Springfield, IL 62704"),
        ("link", "https://example.org/a/long/path/to/{word}"),
        ("when", "Mon 3 May 2021 at 10:{row}"),
    ],
)
def test_names_and_codes_stay_out_unless_requested(load_content, name, template):
    assert load_content(build_table(name, template)).dataset.schema.feature_names == ("size",)
    assert list_text_columns(load_content(build_table(name, template), text=(name,))) == [name]


def test_a_few_repeating_phrases_are_categories(load_content):
    loaded = load_content(build_table("education", "some college but no {word}", distinct_count=4))
    assert list_text_columns(loaded) == []
    assert len(loaded.dataset.schema.features[0].categories) == 4


@pytest.mark.parametrize("file_name", ["out.csv", "out.parquet"])
def test_texts_survive_an_export(load_content, tmp_path, file_name):
    dataset = load_content(build_table("remark", '=one "{word}", and\na second line')).dataset
    export_dataset(dataset, tmp_path / file_name)
    assert (
        load_content((tmp_path / file_name).read_bytes()).dataset.schema.features == dataset.schema.features
    )
