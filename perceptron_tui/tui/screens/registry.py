"""Maps screen names to screen classes, each of which is imported on first use."""

from collections.abc import Iterator

from textual.binding import Binding

from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.screens.bits import BitsScreen
lazy from perceptron_tui.tui.screens.columns import ColumnsScreen
lazy from perceptron_tui.tui.screens.cutoff import CutoffScreen
lazy from perceptron_tui.tui.screens.grid import GridScreen
lazy from perceptron_tui.tui.screens.home import HomeScreen
lazy from perceptron_tui.tui.screens.point_editor import PointEditorScreen
lazy from perceptron_tui.tui.screens.practice import PracticeScreen
lazy from perceptron_tui.tui.screens.results import ResultsScreen
lazy from perceptron_tui.tui.screens.samples import SamplesScreen
lazy from perceptron_tui.tui.screens.train import TrainScreen


def get_screen_class(name: ScreenName, input_shape: tuple[int, ...] = ()) -> type[BaseScreen]:
    """`input_shape` is (bit_count,) for bit strings, (rows, columns) for grids, and otherwise empty."""
    screen_class: type[BaseScreen]
    match name, input_shape:
        case ScreenName.HOME, _:
            screen_class = HomeScreen
        case ScreenName.PRACTICE, _:
            screen_class = PracticeScreen
        case ScreenName.TRAIN, _:
            screen_class = TrainScreen
        case ScreenName.RESULTS, _:
            screen_class = ResultsScreen
        case ScreenName.COLUMNS, _:
            screen_class = ColumnsScreen
        case ScreenName.CUTOFF, _:
            screen_class = CutoffScreen
        case ScreenName.PLACING, _:
            screen_class = PointEditorScreen
        case ScreenName.DATA, (_,):
            screen_class = BitsScreen
        case ScreenName.DATA, (_, _):
            screen_class = GridScreen
        case _:
            screen_class = SamplesScreen
    return screen_class


def iterate_screen_classes() -> Iterator[type[BaseScreen]]:
    """Yield every screen class, importing each only when the caller reaches it."""
    yield HomeScreen
    yield TrainScreen
    yield SamplesScreen
    yield GridScreen
    yield ResultsScreen
    yield BitsScreen
    yield PointEditorScreen
    yield ColumnsScreen
    yield PracticeScreen
    yield CutoffScreen


def iterate_bindings() -> Iterator[Binding]:
    """Yield the bindings of every screen, as lazily as iterate_screen_classes."""
    for screen_class in iterate_screen_classes():
        yield from Binding.make_bindings(screen_class.BINDINGS)
