import pytest

from perceptron_tui.core.learning import backend


@pytest.fixture(params=["interpreted", "compiled"])
def each_backend(request, monkeypatch):
    """Run a test on the interpreted loop and on the compiled one, and assert that the intended one ran."""
    is_compiled = request.param == "compiled"
    call_compiled, compiled_calls = backend.Compiler.call_compiled, []

    def record_call(compiler, function, *arguments):
        compiled_calls.append(function)
        return call_compiled(compiler, function, *arguments)

    monkeypatch.setattr(backend.Compiler, "call_compiled", record_call)
    monkeypatch.setattr(
        backend, "count_interpreted_epochs", lambda _variant, _work, epochs: 0 if is_compiled else epochs
    )
    yield
    assert bool(compiled_calls) == is_compiled
