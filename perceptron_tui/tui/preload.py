"""Keeps imports from delaying the first frame, and then completes them so that no later key waits for one."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
lazy import pkgutil

from perceptron_tui.lazy_imports import disable_lazy_imports, enable_lazy_imports

_LAZILY_IMPORTED_LIBRARIES = ("textual", "rich")
_PRELOADED_PACKAGES = ("tui.widgets", "tui.screens", "explain", "workspace", "core.training")
_CHART_MODULES = ("plotext", "perceptron_tui.plots.rendering.render")
_MODAL_MODULES = ("tui.commands", "tui.modals.help", "tui.modals.settings")


@contextmanager
def defer_imports() -> Iterator[None]:
    """Make imports lazy until `finish_startup`. The first frame needs only two thirds of the modules."""
    enable_lazy_imports(_LAZILY_IMPORTED_LIBRARIES)
    try:
        yield
    finally:
        finish_startup()


def finish_startup() -> None:
    """Restore eager imports, and the garbage collection that `launch_app` suspends."""
    disable_lazy_imports()
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def import_chart_modules() -> None:
    for name in _CHART_MODULES:
        import_module(name)


def import_deferred_modules() -> None:
    for package_name in _PRELOADED_PACKAGES:
        package = import_module(f"perceptron_tui.{package_name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in _MODAL_MODULES:
        import_module(f"perceptron_tui.{name}")
