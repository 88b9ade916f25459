"""Which runs are compiled."""

import numpy as np

from perceptron_tui.core.learning import backend
from tests.core.problems import create_run


def test_a_small_run_is_compiled_only_if_its_own_loop_already_is(monkeypatch):
    compiled_calls = []

    def call_interpreted(_compiler, function, _type_key, *arguments):
        compiled_calls.append(function)
        return function(*arguments)

    def is_compiled(row_count, **options):
        compiled_calls.clear()
        x = np.random.RandomState(0).randint(0, 2, (row_count, 200)).tolist()
        create_run(x, [row % 2 for row in range(row_count)], epochs=1, **options).train_to_end()
        return bool(compiled_calls)

    monkeypatch.setattr(backend.Compiler, "call_compiled", call_interpreted)
    monkeypatch.setattr(backend, "_compiled_variants", set())
    monkeypatch.setattr(backend, "_MAX_INTERPRETED_WORK", 5_000)
    assert not is_compiled(2)
    assert is_compiled(50)
    assert is_compiled(2)
    assert not is_compiled(2, algorithm="delta")
    assert not is_compiled(2, degree=2)
