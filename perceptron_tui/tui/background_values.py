"""Values that a screen needs while it refreshes, and that may take too long to compute there."""

from collections.abc import Callable
from typing import Any

from textual.screen import Screen


class BackgroundValues:
    """Caches the latest result of each function. One worker runs at a time, so keys never queue up work."""

    def __init__(self, screen: Screen[None], request_refresh: Callable[[], None]) -> None:
        self._request_refresh = request_refresh
        self._screen = screen
        self._results: dict[Callable[..., Any], tuple[tuple[object, ...], Any]] = {}
        self._is_working = False

    def get_result[*Arguments, Result](
        self, is_slow: bool, compute: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result | None:
        """Return `compute(*arguments)` or, if `is_slow`, None until a worker has computed it."""

        def store_result() -> None:
            self._results[compute] = arguments, compute(*arguments)

        def compute_in_worker() -> None:
            store_result()
            self._is_working = False
            self._request_refresh()

        cached_arguments, result = self._results.get(compute, (None, None))
        if cached_arguments == arguments:
            return result
        if not is_slow:
            store_result()
            return self.get_result(is_slow, compute, *arguments)
        if not self._is_working:
            self._is_working = True
            self._screen.run_worker(compute_in_worker, thread=True)
        return None
