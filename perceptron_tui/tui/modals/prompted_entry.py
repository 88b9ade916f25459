"""Enters an exercise by prompts: its size, each sample, and then the settings."""

from functools import partial

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features
from perceptron_tui.core.data.synthetic import create_empty_dataset
from perceptron_tui.core.enums import TargetNotation, UpdateForm
from perceptron_tui.tui.modals.fields import FormValues, create_integer_field
from perceptron_tui.tui.modals.form import FormModal
from perceptron_tui.tui.modals.sample import create_sample_modal
from perceptron_tui.tui.modals.settings import SettingsModal
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.tui.app import PerceptronApp

PROMPTED_OPTIONS = ("rate", "epochs", "init", "offset", "bias", "rule", "targets", "step")
MAX_SAMPLE_COUNT = 1000
MAX_FEATURE_COUNT = 100


def start_prompted_entry(app: PerceptronApp) -> None:
    """Escape at any later prompt keeps the samples entered so far."""
    sample_count = create_integer_field(
        "count", "How many samples", 4, "You can add more later.", 1, MAX_SAMPLE_COUNT
    )
    feature_count = create_integer_field(
        "width", "How many dimensions", 2, "The number of inputs that each sample has.", 1, MAX_FEATURE_COUNT
    )

    def create_workspace(values: FormValues) -> None:
        dataset = create_empty_dataset(Schema(create_numbered_features(feature_count.read(values)), ()))
        app.create_workspace(Workspace("my samples", dataset, TrainingConfig()))
        # The app may first be asking whether to discard unsaved work.
        if app.session.dataset is dataset:
            _prompt_for_sample(app, sample_count.read(values))

    app.open_modal(
        FormModal("New samples", [sample_count, feature_count], dict, stepwise=True), create_workspace
    )


def _prompt_for_sample(app: PerceptronApp, sample_count: int) -> None:
    dataset = app.session.dataset
    modal = create_sample_modal(f"Sample {len(dataset) + 1} of {sample_count}", dataset, None)
    app.open_modal(modal, partial(_add_sample, app, sample_count))


def _add_sample(app: PerceptronApp, sample_count: int, dataset: Dataset) -> None:
    app.session.apply_edit("adding a sample", dataset=dataset)
    app.view_state.row_index = len(dataset) - 1
    if len(dataset) < sample_count:
        _prompt_for_sample(app, sample_count)
        return
    if {name.lstrip("+") for name in dataset.schema.classes} == {"-1", "1"}:
        app.session.update_config({"targets": TargetNotation.BIPOLAR, "step": UpdateForm.SIGN})
    app.push_screen(SettingsModal(app.session, PROMPTED_OPTIONS))
