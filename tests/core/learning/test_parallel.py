"""Independent units on several threads."""

import os
import threading

import numpy as np
import pytest

from perceptron_tui.core.learning import backend, linear, parallel
from tests.core.problems import create_run

CLASS_COUNT = 7


@pytest.fixture
def thread_ids(monkeypatch):
    """Interpret the loop in short slices, and return the threads that ran it."""
    ids = set()

    def call_interpreted(_compiler, function, _type_key, *arguments):
        ids.add(threading.get_ident())
        return function(*arguments)

    monkeypatch.setattr(backend.Compiler, "call_compiled", call_interpreted)
    monkeypatch.setattr(backend, "count_interpreted_epochs", lambda *_: 0)
    monkeypatch.setattr(backend, "_compiled_variants", set())
    monkeypatch.setattr(linear.LinearLearner, "get_slice_length", lambda *_: 7)
    monkeypatch.setattr(parallel, "MIN_GROUP_STEP_WORK", 1)
    monkeypatch.setattr(parallel, "MIN_GROUP_SLICE_WORK", 1)
    return ids


def generate_problem(kind):
    rng = np.random.RandomState(0)
    labels = np.arange(3 * CLASS_COUNT) % CLASS_COUNT
    x, options = rng.randint(0, 3, (len(labels), 3)), {}
    match kind:
        case "converging":
            x = np.eye(CLASS_COUNT)[labels]
        case "multilabel":
            labels = rng.randint(0, 2, (len(labels), CLASS_COUNT))
        case "outgrowing int16":
            x, options = x * 100, {"algorithm": "hebb", "epochs": 30}
        case "logistic":
            x, options = rng.randn(*x.shape), {"algorithm": "logistic", "keep": "average"}
    coding = {} if kind == "multilabel" else {"multiclass": "ovr"}
    return x, labels, {"order": "shuffle", "epochs": 12} | coding | options


@pytest.mark.parametrize("kind", ["tied", "converging", "multilabel", "outgrowing int16", "logistic"])
def test_a_run_does_not_depend_on_the_number_of_threads(kind, thread_ids, monkeypatch):
    x, labels, options = generate_problem(kind)
    outcomes = []
    for cpu_count in (1, 2, 3):
        monkeypatch.setattr(os, "process_cpu_count", lambda cpu_count=cpu_count: cpu_count)
        thread_ids.clear()
        run = create_run(x, labels, **options).train_to_end()
        assert (len(thread_ids) > 1) == (cpu_count > 1)
        steps = (run.step_count // 2 + 1, run.step_count)
        outcomes.append(
            (
                run.stop_reason,
                [column.tolist() for column in run.get_history()],
                [run.build_model(step).weights.float_values.tolist() for step in steps],
                [run.get_state(step).update_count for step in steps],
                [run.get_state(step).coefficients.tolist() for step in steps],
            )
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert (run.stop_reason == "converged") == (kind == "converging")
    if kind == "outgrowing int16":
        assert (run.get_state(0).weights.dtype, run.latest_state.weights.dtype) == (np.int16, np.float64)
