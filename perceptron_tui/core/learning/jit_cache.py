"""Compiles a function with Numba, or loads it from Numba's cache."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Calls on_compile once, when Numba starts compiling instead of loading from its cache."""

    def __init__(self, on_compile: Callable[[], None] | None) -> None:
        self._on_compile = on_compile

    def on_start(self, _event: object) -> None:
        if self._on_compile:
            self._on_compile()
        self._on_compile = None

    def on_end(self, _event: object) -> None:
        pass


class _LoadingContext:
    """Numba's CPU context, with a `refresh` that prepares it only for loading machine code.

    Numba refreshes the context before it reads its cache. That imports its implementations of all Python and
    NumPy, which takes longer than most training does, and which only compiling needs.
    """

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.target_context, name)

    def refresh(self) -> None:
        rtsys.initialize(cpu_target.target_context)


def load_or_compile(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    source_hash: str,
    options: dict[str, Any],
    on_compile: Callable[[], None] | None,
) -> Callable[..., Any]:
    """Return function compiled for the types of arguments. on_compile is called on a cache miss."""
    signature = (numba.typeof(arguments),)

    # Numba invalidates its cache only when the file of the outermost function changes, but it hashes that
    # function's closure into the cache key. Capturing the hash of every source makes any edit a cache miss.
    def call_function(*values: Any) -> Any:
        _ = source_hash
        return function(*values)

    # The name selects the cache index file. One for each signature lets processes compile concurrently.
    call_function.__qualname__ = f"{function.__name__}_{zlib.crc32(str(signature).encode()):08x}"
    compiled = _load_cached(call_function, signature) or _compile(
        call_function, signature, options, on_compile
    )
    return lambda *values: compiled(values)


def _load_cached(function: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any] | None:
    # Unpickling a damaged cache can raise any exception. Compiling replaces it.
    with suppress(Exception), global_compiler_lock:
        if result := FunctionCache(function).load_overload(signature, _LoadingContext()):
            entry_point: Callable[..., Any] = result.entry_point
            return entry_point
    return None


def _compile(
    function: Callable[..., Any],
    signature: tuple[Any, ...],
    options: dict[str, Any],
    on_compile: Callable[[], None] | None,
) -> Callable[..., Any]:
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # No cache directory is writable.
        dispatcher = numba.njit(nogil=True, **options)(function)
    with event.install_listener("numba:compile", _CompileListener(on_compile)):
        try:
            dispatcher.compile(signature)
        except Exception:
            # Reading a damaged cache raises, and writing to a full disk raises OSError after compiling. A
            # genuine compilation error is raised again by the second attempt.
            if signature not in dispatcher.signatures:
                dispatcher.recompile()
        compiled: Callable[..., Any] = dispatcher.compile(signature)
    return compiled
