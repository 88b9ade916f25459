"""Makes the imports of chosen packages lazy, so that a process loads only the modules that it uses."""

import sys
from collections.abc import Iterable


def enable_lazy_imports(libraries: Iterable[str]) -> None:
    """Other libraries stay eager. Some, such as Numba, rely on the side effects of their imports."""
    # The filter would make even the explicit lazy imports of the standard library eager.
    prefixes = tuple(f"{name}." for name in (__package__, *libraries, *sys.stdlib_module_names))
    sys.set_lazy_imports_filter(lambda importer, _name, _imported_names: f"{importer}.".startswith(prefixes))
    sys.set_lazy_imports("all")


def disable_lazy_imports() -> None:
    sys.set_lazy_imports("normal")
    sys.set_lazy_imports_filter(None)
