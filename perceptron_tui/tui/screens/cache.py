"""Keeps each screen installed for reuse, because building one takes about 100 ms."""

from textual.app import App

from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.tui.screens.registry import get_screen_class
from perceptron_tui.workspace.screen_name import ScreenName


class ScreenCache:
    """The screens of one workspace. An editor is built for one shape of input, so that is part of the key."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._screens: dict[tuple[type[BaseScreen], tuple[int, ...]], BaseScreen] = {}

    def get_screen(self, name: ScreenName, input_shape: tuple[int, ...]) -> BaseScreen:
        screen_class = get_screen_class(name, input_shape)
        key = screen_class, input_shape
        if key not in self._screens:
            screen = self._screens[key] = screen_class()
            self._app.install_screen(screen, f"{screen_class.__name__}-{id(screen)}")
        return self._screens[key]

    def remove_screens(self) -> None:
        """Uninstall every screen. None of them may be on the app's screen stack."""
        for screen in self._screens.values():
            self._app.uninstall_screen(screen)
            self._app.call_later(screen.remove)
