"""Exports a figure of the run, at the step that the Train screen shows."""

from functools import partial
from pathlib import Path

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.formats.writers.atomic import write_bytes
from perceptron_tui.plots.figures.content import build_figure_content, get_default_kind
from perceptron_tui.plots.figures.kinds import FigureKind
from perceptron_tui.plots.figures.options import FigureOptions, get_figure_format, require_matplotlib
from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.tui.modals.output_path import (
    prompt_for_output_path,
    suggest_file_stem,
    write_after_confirmation,
)
lazy from perceptron_tui.plots.figures.drawing.render import render_figure
lazy from perceptron_tui.tui.app import PerceptronApp

_KIND_TITLES = {
    FigureKind.BOUNDARY: "The boundary",
    FigureKind.WEIGHTS: "The weights",
    FigureKind.CURVE: "The learning curve",
    FigureKind.UPDATES: "A strip of the updates",
}


def open_figure_menu(app: PerceptronApp) -> None:
    require_matplotlib()
    snapshot = app.session.training_snapshot
    if snapshot is None:
        raise InputError("there is no run to draw yet; train first")
    # The session's result has the cut-off, but there is none at step 0.
    result = app.session.result or snapshot.result
    step = None if result.is_finished else result.step
    default_kind = get_default_kind(snapshot.current_model)
    items = [
        MenuItem(kind[0], _KIND_TITLES[kind], partial(_prompt_for_figure, app, result, kind, step))
        for kind in sorted(FigureKind, key=lambda kind: kind is not default_kind)
    ]
    intro = "Of the finished run." if step is None else f"At step {step:,}. A strip starts there."
    app.push_screen(MenuModal("Export a figure", items, intro))


def _prompt_for_figure(
    app: PerceptronApp, result: TrainingResult, kind: FigureKind, step: int | None
) -> None:
    title = app.session.workspace.title
    options = FigureOptions(
        kind, step, app.view_state.get_scatter_options(result.run.data.output_coding.unit_count)
    )

    def write_figure(path: Path) -> str:
        rendered = render_figure(build_figure_content(title, result, options), get_figure_format(path))
        write_bytes(path, rendered.file_content)
        return rendered.note

    prompt_for_output_path(
        app,
        "Export a figure",
        f"{suggest_file_stem(title)}-{kind}.svg",
        partial(write_after_confirmation, app, write_figure),
        "The suffix selects the format: .svg, .pdf or .png.",
        validate=get_figure_format,
    )
