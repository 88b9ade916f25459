"""Records how each run differs from the one before it."""

from dataclasses import replace
from functools import lru_cache

from perceptron_tui.core.evaluation.run_changes import RunFingerprint, compare_fingerprints
from perceptron_tui.workspace.workspace import RunRecord, Workspace

# Every autosave records the open run again.
_compare_fingerprints = lru_cache(maxsize=1)(compare_fingerprints)


def record_changes(
    workspace: Workspace,
    stored: RunFingerprint | None,
    current: RunFingerprint | None,
    resumed_run: RunRecord | None,
) -> Workspace:
    """Return the workspace with the fingerprint `current`, and with the changes of its last run.

    `stored` is the fingerprint of the run before or, if the last run replays `resumed_run`, of that.
    """
    *earlier_runs, run = workspace.runs
    changes = None
    if resumed_run:
        changes, current = resumed_run.changes, current or stored
        # Another step or cut-off has other mistakes than those that were compared.
        is_same_model = (run.update_count, run.config) == (resumed_run.update_count, resumed_run.config)
        if changes and not is_same_model:
            changes = replace(changes, paired_test=None)
    elif stored and current:
        changes = _compare_fingerprints(stored, current)
    return replace(workspace, runs=(*earlier_runs, replace(run, changes=changes)), fingerprint=current)
