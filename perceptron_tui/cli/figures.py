"""The --figure options of `train`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from perceptron_tui.cli.console import print_notes
from perceptron_tui.cli.interrupts import DeferredSignals
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.exact import parse_integer
from perceptron_tui.plots.figures.kinds import FigureKind
lazy from perceptron_tui.core.training.result import TrainingResult
lazy from perceptron_tui.formats.writers.atomic import write_bytes
lazy from perceptron_tui.plots.figures.content import build_figure_content
lazy from perceptron_tui.plots.figures.drawing.render import RenderedFigure, render_figure
lazy from perceptron_tui.plots.figures.options import FigureOptions, get_figure_format, require_matplotlib

MAX_STEP = 10**15
# This counts from the signal, which must end the command within two seconds.
FIGURE_TIMEOUT_SECONDS = 1.2


def add_figure_options(parser: ArgumentParser) -> None:
    parser.add_argument("--figure", metavar="FILE", help="draw a figure for a slide: .svg, .pdf or .png")
    parser.add_argument(
        "--figure-kind",
        choices=list(map(str, FigureKind)),
        help="what the figure shows; by default the boundary, or for images and text the weights",
    )
    parser.add_argument(
        "--figure-step", metavar="N", help="draw the state after N steps, or start the updates there"
    )


def parse_figure_options(arguments: Namespace) -> FigureOptions | None:
    """Call this before training, so that a long run is not lost to an invalid option or a missing extra."""
    kind, step_text = arguments.figure_kind, arguments.figure_step
    if arguments.figure is None:
        if kind or step_text is not None:
            name = "figure_kind" if kind else "figure_step"
            raise InputError(t"{Parameter(name)} needs {Parameter('figure', 'FILE')}")
        return None
    require_matplotlib()
    try:
        step = None if step_text is None else parse_integer(step_text, 0, MAX_STEP)
    except InputError as error:
        raise InputError(t"{Parameter('figure_step')}: {error}") from None
    return FigureOptions(FigureKind(kind) if kind else None, step)


def write_figure(
    path: Path, title: str, result: TrainingResult, options: FigureOptions, signals: DeferredSignals
) -> None:
    if options.step is not None and options.step > result.step:
        print_notes(f"the run ended at step {result.step:,}, so the figure shows that step")
        options = replace(options, step=result.step)

    def render() -> RenderedFigure:
        return render_figure(build_figure_content(title, result, options), get_figure_format(path))

    rendered = signals.run_interruptibly(render, FIGURE_TIMEOUT_SECONDS)
    if rendered is None:
        print_notes("interrupted before the figure was drawn; it was not written")
        return
    write_bytes(path, rendered.file_content)
    if rendered.note:
        print_notes(rendered.note)
