"""The actions of a screen that plots the samples."""

from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.scatter import View, select_next_feature
from perceptron_tui.tui.bindings import bind_group
from perceptron_tui.tui.screens.workbench import WorkbenchScreen


class PlottedScreen(WorkbenchScreen):
    BINDINGS = [
        *bind_group(
            "turn_feature",
            {"<": 0, ">": 1},
            "Plot the next feature on x, or on y",
            key_display="< >",
            action="next_feature",
        ),
        *bind_group(
            "turn_unit",
            {"[": -1, "]": 1},
            "Show the previous or the next unit",
            key_display="[ ]",
            action="next_unit",
        ),
    ]

    def has_unplotted_inputs(self) -> bool:
        return get_plot_sample(self.dataset).input_count > 2

    def get_unit_count(self) -> int:
        """Without a model, only the outputs of multilabel data are known to be units."""
        snapshot, schema = self.session.training_snapshot, self.dataset.schema
        model = snapshot.current_model if snapshot else self.session.compatible_model
        if model:
            return model.output_coding.unit_count
        return len(schema.classes) if schema.is_multilabel else 1

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "next_feature":
            return self.has_unplotted_inputs()
        if action == "next_unit":
            return self.get_unit_count() > 1
        return super().check_action(action, parameters)

    def action_next_feature(self, axis: int) -> None:
        """The first press only switches to the view of two features."""
        state = self.view_state
        if state.view is View.FEATURES:
            state.feature_pair = select_next_feature(self.dataset, state.feature_pair, axis)
        state.view = View.FEATURES

    def action_next_unit(self, step: int) -> None:
        self.view_state.select_next_unit(step)
