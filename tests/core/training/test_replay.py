import random
import tracemalloc
from itertools import accumulate

import numpy as np
import pytest

from perceptron_tui.core.learning import backend
from perceptron_tui.core.training import checkpoints
from perceptron_tui.core.training.steps import iter_step_records
from tests.core.problems import create_random_problem, create_run, get_weights, train_reference

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


def compute_scores_at(run, step, samples):
    model = run.build_current_model(run.get_state(step))
    return [model.predict_one(sample)[0] for sample in samples]


@pytest.mark.parametrize("degree", [1, 2])
def test_stepping_gives_the_same_as_running(each_backend, degree):
    for seed in range(40):
        uninterrupted, stepped = (create_random_problem(seed, degree=degree)[0] for _ in range(2))
        while not stepped.stop_reason:
            stepped.train_slice(stop_step=stepped.step_count + 1)
        assert (stepped.stop_reason, stepped.step_count) == (
            uninterrupted.train_to_end().stop_reason,
            uninterrupted.step_count,
        ), seed
        assert np.array_equal(stepped.get_history(), uninterrupted.get_history()), seed
        assert get_weights(stepped.build_model()) == get_weights(uninterrupted.build_model()), seed


@pytest.mark.parametrize("degree", [1, 2])
def test_going_back_and_forward_reproduces_each_state(each_backend, monkeypatch, degree):
    monkeypatch.setattr(checkpoints, "MAX_CHECKPOINTS", 8)
    for seed in range(16):
        run, reference = create_random_problem(
            seed, degree=degree, epochs=10, order=["file", "shuffle"][seed % 2]
        )
        while not run.stop_reason:
            run.train_slice(stop_step=run.step_count + 3)
            run.get_state(run.step_count // 2)
        train_reference(reference, run)
        for step in random.Random(seed).sample(range(1, run.step_count + 1), run.step_count):
            expected = [
                reference.compute_scores(reference.weight_history[step - 1], sample)
                for sample in reference.x[:2]
            ]
            assert compute_scores_at(run, step, reference.x[:2]) == expected, (seed, step)


def test_a_state_that_was_read_during_training_needs_no_replay_afterwards(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_CHECKPOINTS", 8)
    run = create_run(*XOR, epochs=50, order="shuffle")
    states = []
    while run.step_count < 100:
        run.train_slice(stop_step=run.step_count + 1)
        states.append(run.get_state(run.step_count))
    assert all(run.get_state(state.step_count) is state for state in states[-5:])


def test_the_steps_of_a_trace_show_the_rows_and_weights_of_the_run(each_backend):
    for seed in range(20):
        run, reference = create_random_problem(seed, order="shuffle")
        for step in iter_step_records(run.train_to_end(), 0, run.step_count):
            assert step.scores == reference.compute_scores(reference.weights, reference.x[step.row]), seed
            reference.train_row(step.row)
            assert get_weights(step.model_after) == reference.weights, seed


@pytest.mark.parametrize("degree", [1, 2])
def test_each_update_can_be_found(degree):
    for seed in range(20):
        run, reference = create_random_problem(seed, degree=degree, order="file")
        rows = (step % len(reference.x) for step in range(run.train_to_end().step_count))
        cumulative_updates = list(accumulate(map(reference.train_row, rows)))
        for number in range(cumulative_updates[-1], 0, -3):
            assert run.find_update_step(number) == 1 + sum(total < number for total in cumulative_updates), (
                seed
            )


def test_memory_stays_bounded_however_many_states_a_run_passes(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_CHECKPOINT_BYTES", 400_000)
    monkeypatch.setattr(backend, "count_interpreted_epochs", lambda *_: 0)
    run = create_run(np.repeat(XOR[0], 1000, axis=1) - 0.5, XOR[1], order="shuffle", epochs=150)
    run.train_slice(stop_step=1)
    tracemalloc.start()
    while not run.stop_reason:
        run.train_slice(stop_step=run.step_count + 1)
    for step in range(run.step_count, 0, -3):
        run.get_state(step)
    allocated_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    # All 600 states would take 9.6 MB.
    assert run.step_count == 600
    assert allocated_bytes < 1_000_000


def test_a_cycle_names_the_epoch_that_it_repeats():
    run = create_run(*XOR).train_to_end()
    # By hand, the epochs end on (-1, 0), 0, then (-1, 0), 1, then (-1, 0), 1 again.
    assert (run.stop_reason, run.epoch_count, run.repeated_epoch) == ("cycle", 3, 2)
