"""A menu of common network architectures."""

from functools import partial

from perceptron_tui.tui.modals.menu import MenuItem, MenuModal
from perceptron_tui.tui.modals.settings import open_settings
lazy from perceptron_tui.tui.app import PerceptronApp

# (key, value of the option "hidden", description)
_ARCHITECTURES = (
    ("4", "4", "4 hidden units: enough for XOR and circles"),
    ("8", "8", "8 hidden units"),
    ("2", "2", "2 hidden units: the fewest for XOR, and often stuck"),
    ("d", "16,16", "Two layers of 16: moons and spirals"),
    ("w", "128", "128 hidden units: images and wide tables"),
    ("0", "0", "No hidden layer"),
)


def open_hidden_layer_menu(app: PerceptronApp) -> None:
    items = [
        MenuItem(key, description, partial(app.session.update_config, {"hidden": sizes}))
        for key, sizes, description in _ARCHITECTURES
    ]
    items.append(MenuItem("s", "Other sizes, activation and loss…", partial(open_settings, app, "hidden")))
    app.push_screen(MenuModal("Hidden layers", items))
