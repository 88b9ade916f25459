from pathlib import Path

import numpy as np
import pytest

from perceptron_tui.workspace import edits
from perceptron_tui.workspace.table import bulk_edits
from tests.workspace.helpers import train_to_end, wait_until_idle


@pytest.mark.usefixtures("shorten_trials")
def test_changes_between_runs_are_counted_across_saving_and_reopening(open_session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{n},{n * 7 % 11},{'bc'[n % 5 < 2]}\n" for n in range(60))
    Path("data.csv").write_text("p,q,class\n" + "".join(rows).replace("\n1,", "\n0,"))
    session = open_session("data.csv", epochs=3)
    train_to_end(session)
    # The new class shifts the index of every label, and 0.5 changes the dtype of every value.
    dataset = edits.set_cell(edits.add_class(session.dataset, "a"), 0, 0, "0.5")
    dataset = edits.set_label(edits.set_label(dataset, 1, 0), 2, 0)
    dataset = bulk_edits.delete_rows(edits.duplicate_row(dataset, 9), np.array([20, 30, 40]))
    session.apply_edit("cleaning", dataset=dataset)
    session.save(Path("edited.perceptron"))

    session = open_session("edited.perceptron")
    train_to_end(session)
    session.save(Path("trained.perceptron"))
    session = open_session("trained.perceptron")
    wait_until_idle(session)
    first, second = session.build_workspace().runs
    changes = second.changes
    assert first.changes is None
    assert (changes.edited_count, changes.relabelled_count) == (1, 2)
    assert (changes.added_count, changes.deleted_count) == (1, 3)
    assert changes.paired_test.shared_count == 54
    assert not (changes.is_reordered or changes.has_other_columns or changes.has_other_test_rows)
