"""Upgrades the JSON document of an earlier release to the current format version."""

from typing import Any

FORMAT_VERSION = 2


def migrate_document(document: dict[str, Any]) -> dict[str, Any]:
    """Return the document at `FORMAT_VERSION`. The input is not modified."""
    if document["version"] == 1:
        document = _migrate_version_1(document)
    return document


def _migrate_version_1(document: dict[str, Any]) -> dict[str, Any]:
    migrated: dict[str, Any] = document | {
        "version": 2,
        # Assuming that a lesson was edited protects its autosave from deletion.
        "edited": True,
        "rewound": False,
        "label_dtype": None,
        "run_columns": None,
        "guide": {},
        "pretrained": False,
        "unused_columns": [],
        "layout": {},
        "excluded_classes": None,
        "settings": _migrate_settings(document["settings"]),
        "runs": [
            run | {"settings": _migrate_settings(run["settings"]), "changes": None}
            for run in document["runs"]
        ],
    }
    if "base" in document:
        splices = [(start, stop, f"splice{index}") for index, (start, stop) in enumerate(document["splices"])]
        migrated["external_arrays"] = {"x": {"base": document["base"], "splices": splices}}
    return migrated


def _migrate_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return version 2 settings that train the same model as these version 1 settings did."""
    migrated = settings | {"class_weight": "none", "outliers": "keep", "impute": "mode", "words": "counts"}
    migrated["cutoff"] = None
    # In version 1, argmax gave two classes one unit.
    if settings["multiclass"] == "argmax":
        migrated["multiclass"] = "auto"
    uses_data_units = settings["margin"] or (
        settings["degree"] == 1
        and (settings["init"] != "zeros" or settings["bias"] or settings["fixed_bias"])
    )
    if settings["scale"] == "auto" and uses_data_units:
        migrated["scale"] = "none"
    # Every setting is explicit, so all that the preset still selects is how these two are standardized.
    if migrated["scale"] == "standard" and (settings["init"] == "random" or settings["fixed_bias"]):
        migrated["preset"] = "textbook"
    return migrated
