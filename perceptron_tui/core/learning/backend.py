"""The choice between interpreting the training loop and compiling it."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

lazy from perceptron_tui.core.learning.jit import compile_function

# Work is counted in multiplications, of which the interpreter does about two million a second. Beyond this
# much, loading Numba is faster.
_MAX_INTERPRETED_WORK = 600_000
# A job with epochs this small often converges at once, so its first epochs are interpreted regardless.
_MAX_TRIAL_EPOCH_WORK = 6_000
_MAX_TRIAL_WORK = 150_000

# A variant identifies a loop and the types that it is compiled for, such as its rule. Each is compiled
# separately, in seconds if it is not cached, so each has a limit of its own.
_interpreted_work: Counter[Hashable] = Counter()
_compiled_variants: set[Hashable] = set()
_compile_lock = threading.Lock()
_compiled_functions: dict[Hashable, Callable[..., Any]] = {}
_compile_listeners: list[Callable[[], None]] = []


def count_interpreted_epochs(variant: Hashable, work_per_epoch: int, max_epochs: int) -> int:
    """Return how many epochs to interpret before switching to compiled code."""
    if variant in _compiled_variants:
        return 0
    remaining_work = max(0, _MAX_INTERPRETED_WORK - _interpreted_work[variant])
    if work_per_epoch * max_epochs <= remaining_work:
        return max_epochs
    if work_per_epoch <= _MAX_TRIAL_EPOCH_WORK:
        return min(remaining_work, _MAX_TRIAL_WORK) // work_per_epoch
    return 0


def record_interpreted_work(variant: Hashable, work: int) -> None:
    """Count work toward the limit, so that many small runs, such as folds, compile like one large run."""
    _interpreted_work[variant] += work


def record_compiled_variant(variant: Hashable) -> None:
    """Make later runs of variant use the compiled loop from their first step."""
    _compiled_variants.add(variant)


@contextmanager
def listen_for_compilation(listener: Callable[[], None]) -> Iterator[None]:
    """Call listener whenever any thread starts to compile a function that Numba has not cached."""
    _compile_listeners.append(listener)
    try:
        yield
    finally:
        _compile_listeners.remove(listener)


def _notify_listeners() -> None:
    for listener in tuple(_compile_listeners):
        listener()


class Compiler:
    """Calls functions compiled, and accumulates in `seconds` the time spent compiling or loading them."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def call_compiled(self, function: Callable[..., Any], type_key: Hashable, *arguments: Any) -> Any:
        """Call function. type_key must identify the types of arguments, since inferring them is slow."""
        key = function, type_key
        if key not in _compiled_functions:
            # Threads that wait for the same compilation count its time only once.
            start_time = time.perf_counter() - self.seconds
            with _compile_lock:
                if key not in _compiled_functions:
                    _compiled_functions[key] = compile_function(function, arguments, _notify_listeners)
            self.seconds = max(self.seconds, time.perf_counter() - start_time)
        return _compiled_functions[key](*arguments)
