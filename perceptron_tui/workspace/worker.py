"""Background jobs, and the errors that they report."""

import threading
from collections.abc import Callable

from perceptron_tui.core.errors import InputError
from perceptron_tui.workspace.background_gate import wait_for_gate

type ErrorCallback = Callable[[InputError], None]


class BackgroundJobError(InputError):
    """A failure of a background job that bad input does not explain."""


def convert_job_error(job_name: str, error: Exception) -> InputError:
    """Return `error` if it is an `InputError`, or else a one-line error that names the job and the cause."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        cause = "out of memory"
    else:
        first_line = str(error).partition("\n")[0]
        cause = f"{type(error).__name__}: {first_line}".removesuffix(": ")
    return BackgroundJobError(f"{job_name} failed: {cause}")


class LatestJobWorker:
    """Runs jobs one at a time on a daemon thread. A pending job is replaced by a newer one.

    The worker thread calls `on_error` when a job raises, and `on_idle` after `is_busy` becomes False.
    """

    def __init__(
        self, job_name: str, on_error: ErrorCallback, on_idle: Callable[[], None] = lambda: None
    ) -> None:
        self.is_busy = False
        self._job_name = job_name
        self._on_error = on_error
        self._on_idle = on_idle
        self._lock = threading.Lock()
        self._pending_job: Callable[[], None] | None = None

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._pending_job = job
            if not self.is_busy:
                threading.Thread(target=self._run_jobs, name=self._job_name, daemon=True).start()
                self.is_busy = True

    def _run_jobs(self) -> None:
        while job := self._take_pending_job():
            try:
                job()
            except Exception as error:
                self._on_error(convert_job_error(self._job_name, error))
        self._on_idle()

    def _take_pending_job(self) -> Callable[[], None] | None:
        if self._pending_job:
            wait_for_gate()
        with self._lock:
            job, self._pending_job = self._pending_job, None
            self.is_busy = job is not None
            return job
