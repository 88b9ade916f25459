import csv
import gzip

import numpy as np

from perceptron_tui.formats.align import load_with_schema
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.tables import export_dataset


def iter_manifest_files(directory):
    options = {
        "agaricus-lepiota.data": ReadOptions(label=("1",)),
        "testimages": ReadOptions(labels=str(directory / "testlabels")),
    }
    with (directory / "manifest.tsv").open() as manifest:
        for entry in csv.DictReader(manifest, delimiter="\t"):
            if entry["features"] != "0":
                yield (
                    entry,
                    load_dataset(str(directory / entry["file"]), options.get(entry["file"], ReadOptions())),
                )


def test_each_file_reads_as_its_manifest_says(shared_data):
    for entry, loaded in iter_manifest_files(shared_data):
        report = loaded.report
        classes = {
            name: int(count) for name, count in (pair.split("=") for pair in entry["classes"].split("; "))
        }
        # The manifest counts columns of free text as features.
        features = len(report.feature_names) + sum(
            "text" in reason for reason in report.ignored_columns.values()
        )
        expected = int(entry["rows"]), int(entry["features"]), classes, int(entry["missing_cells"])
        assert (report.row_count, features, report.class_counts, report.missing_count) == expected, entry[
            "file"
        ]


def test_each_file_round_trips_through_an_export(shared_data, tmp_path):
    for entry, loaded in iter_manifest_files(shared_data):
        export_dataset(loaded.dataset, tmp_path / "out.csv")
        before, after = loaded.dataset, load_dataset(str(tmp_path / "out.csv")).dataset
        assert after.schema.features == before.schema.features, entry["file"]
        assert (after.schema.classes, after.schema.shape) == (before.schema.classes, before.schema.shape)
        np.testing.assert_array_equal(after.x, before.x)
        np.testing.assert_array_equal(after.labels, before.labels)


def test_each_file_matches_its_own_schema(shared_data):
    for entry, loaded in iter_manifest_files(shared_data):
        labels = str(shared_data / "testlabels") if entry["file"] == "testimages" else None
        aligned = load_with_schema(str(shared_data / entry["file"]), loaded.dataset.schema, labels)
        assert aligned.schema == loaded.dataset.schema
        np.testing.assert_array_equal(aligned.x, loaded.dataset.x)
        np.testing.assert_array_equal(aligned.labels, loaded.dataset.labels)


def test_mnist_is_read_byte_for_byte(shared_data):
    images, labels = (shared_data / f"mnist/t10k-{part}-ubyte.gz" for part in ("images-idx3", "labels-idx1"))
    dataset = load_dataset(str(images), ReadOptions(labels=str(labels))).dataset
    assert dataset.x.tobytes() == gzip.decompress(images.read_bytes())[16:]
    assert bytes(dataset.labels.tolist()) == gzip.decompress(labels.read_bytes())[8:]
    assert dataset.schema.shape == (28, 28)
