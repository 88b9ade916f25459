import random
import weakref

import numpy as np

from perceptron_tui.core.data import buffer_pool
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.splice import compute_splice
from tests.workspace.helpers import (
    apply_random_edit,
    assert_same_fields,
    play_at_full_speed,
    train_to_end,
    wait_until,
)


def test_random_edits_are_undone_and_redone_exactly(open_session):
    session, rng = open_session("animals"), random.Random(0)
    datasets = [session.dataset]
    for _ in range(150):
        session.apply_edit("an edit", dataset=apply_random_edit(rng, session.dataset))
        datasets.append(session.dataset)
    for expected in reversed(datasets[:-1]):
        assert session.undo() == "an edit"
        assert_same_fields(session.dataset, expected)
    assert session.undo() is None
    for expected in datasets[1:]:
        assert session.redo() == "an edit"
        assert_same_fields(session.dataset, expected)
    assert session.redo() is None


def test_new_edit_clears_redo(open_session):
    session = open_session("points")
    session.update_config({"rate": 2})
    session.undo()
    assert session.can_redo
    session.update_config({"rate": 3})
    assert not session.can_redo
    assert session.redo() is None
    assert session.config.learning_rate == 3


def test_edits_of_pooled_arrays_leave_earlier_revisions_unchanged(open_session):
    session, rng = open_session("digits"), np.random.RandomState(0)
    session.apply_edit("more rows", dataset=session.dataset.select_rows(np.arange(12_000) % 5_000))
    assert session.dataset.x.nbytes in buffer_pool.POOLED_BYTE_SIZES
    revisions = [(session.dataset.x, session.dataset.x.copy())]
    for index, row in enumerate([0, 11_998, *rng.randint(11_000, size=7)]):
        buffer_pool.preallocate_buffer(session.dataset.x.nbytes)
        dataset, (_, expected) = session.dataset, revisions[-1]
        if index % 3 == 0:
            dataset, expected = edits.delete_row(dataset, row), np.delete(expected, row, axis=0)
        elif index % 3 == 1:
            dataset = edits.duplicate_row(dataset, row)
            expected = np.insert(expected, row, expected[row], axis=0)
        else:
            dataset, expected = edits.set_cell(dataset, row, 3, "7"), expected.copy()
            expected[row, 3] = 7
        assert len(compute_splice(session.dataset.x, dataset.x).rows) == (1 if index % 3 else 0)
        session.apply_edit("an edit", dataset=dataset)
        revisions.append((dataset.x, expected))
    for _, expected in reversed(revisions[:-1]):
        session.undo()
        assert np.array_equal(session.dataset.x, expected)
    assert all(np.array_equal(actual, expected) for actual, expected in revisions)


def test_undo_does_not_keep_a_large_array_in_memory(open_session):
    session = open_session("digits")
    session.apply_edit("more rows", dataset=session.dataset.select_rows(np.arange(12_000) % 5_000))
    previous_x = weakref.ref(session.dataset.x)
    session.apply_edit("an edit", dataset=edits.set_cell(session.dataset, 0, 3, "7"))
    wait_until(lambda: previous_x() is None)
    session.undo()
    assert session.dataset.x[0, 3] == 0


def test_samples_added_by_refinement_are_one_edit(open_session):
    session = open_session("lines", refine=True)
    train_to_end(session)
    assert len(session.dataset) > 5 and not session.is_stale
    assert session.undo() == "refining"
    assert len(session.dataset) == 5 and session.is_stale


def play_into_second_round(session):
    """Without `sync`, the samples that refinement adds are not yet an edit."""
    play_at_full_speed(session)
    wait_until(lambda: session.result and session.result.round_count > 1)


def test_redo_during_refinement_has_nothing_to_redo_and_keeps_the_run(open_session):
    session = open_session("lines", refine=True)
    session.apply_edit("deleting a sample", dataset=edits.delete_row(session.dataset, 0))
    session.undo()
    play_into_second_round(session)
    playback = session.playback
    assert session.redo() is None
    assert session.playback is playback


def test_undo_during_refinement_removes_the_added_samples(open_session):
    session = open_session("lines", refine=True)
    play_into_second_round(session)
    assert session.undo() == "refining"
    assert len(session.dataset) == 5
