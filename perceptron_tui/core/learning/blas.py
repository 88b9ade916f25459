"""Limits BLAS to one thread. For a batch's small products, two are far slower if a core is busy."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

lazy from threadpoolctl import ThreadpoolController

# The limit is global to the process, so it is lifted only when its last user has finished.
_lock = threading.Lock()
_active_limit = ExitStack()
_user_count = 0


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def limit_blas_to_one_thread() -> Iterator[None]:
    global _user_count
    with _lock:
        if not _user_count:
            _active_limit.enter_context(_get_controller().limit(limits=1, user_api="blas"))
        _user_count += 1
    try:
        yield
    finally:
        with _lock:
            _user_count -= 1
            if not _user_count:
                _active_limit.close()
