import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.core import limits
from tests.core.problems import create_run


def generate_noise(row_count):
    rng = np.random.RandomState(0)
    return rng.randn(row_count, 2).round(2), rng.randint(2, size=row_count)


def test_a_kernel_run_stops_when_its_model_is_full(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_STORED_SAMPLES", 100)
    x, y = generate_noise(1000)
    model = api.train(x, y, degree=3)
    assert (model.result.stop, model.result.evaluation.test.accuracy < 0.6) == ("full", True)
    model.save(tmp_path / "full.perceptron")
    assert api.load(tmp_path / "full.perceptron").predict(x).tolist() == model.predict(x).tolist()
    run = create_run(x.tolist(), y.tolist(), degree=3).train_to_end()
    assert run.build_model().support_vector_count == 100


@pytest.mark.parametrize("max_stored_samples", [1200, 20_000])
def test_the_estimate_of_remaining_work_is_near_the_kernel_values_computed(monkeypatch, max_stored_samples):
    monkeypatch.setattr(limits, "MAX_STORED_SAMPLES", max_stored_samples)
    run = create_run(*(array.tolist() for array in generate_noise(4000)), degree=3, epochs=3)
    compute_kernel, costs = run.learner._compute_kernel, []

    def count_kernel_values(x, z):
        costs[-1] += len(x) * len(z)
        return compute_kernel(x, z)

    monkeypatch.setattr(run.learner, "_compute_kernel", count_kernel_values)
    estimates = []
    while not run.stop_reason:
        estimates.append(run.learner.estimate_remaining_steps(run.latest_state))
        costs.append(0)
        run.train_slice()
    # The fifth slice is early in the first epoch, where a step costs a fraction of what it will.
    assert estimates[4] * costs[4] / 256 == pytest.approx(sum(costs[4:]), rel=0.25)
