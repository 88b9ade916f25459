"""The effect of the configuration on a run: splitting, shuffling, scaling and weight selection."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.defaults import get_default_config
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.evaluation.split import split_rows
from perceptron_tui.core.learning.shuffle import shuffle_rows
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.separability import check_data_separability
from tests.core.problems import (
    create_dataset,
    create_random_problem,
    create_run,
    get_weights,
    train_reference,
)


def generate_measurements(row_count=60):
    rng = np.random.RandomState(1)
    x = rng.randn(row_count, 3)
    return x * [1, 300, 0.01] + [5, -2000, 0], (x.sum(axis=1) + rng.randn(row_count) / 2 > 0).astype(int)


def test_each_class_gives_its_fraction_of_test_rows_and_a_single_sample_stays_in_training():
    labels = np.repeat([0, 1, 2], [50, 10, 1])
    dataset, test_sets = create_dataset(np.arange(61)[:, None], labels), set()
    for seed in range(5):
        train, test = split_rows(dataset, update_config(TrainingConfig(), {"test": "0.2", "seed": seed}))
        assert Counter(labels[test].tolist()) == {0: 10, 1: 2}
        assert sorted([*train, *test]) == list(range(61))
        test_sets.add(tuple(test))
    assert len(test_sets) == 5


@pytest.mark.parametrize("varied", ["seed", "epoch"])
def test_every_order_of_a_shuffle_is_about_as_likely(varied):
    order, order_counts = np.zeros(4, int), Counter()
    for count in range(4800):
        shuffle_rows(order, np.arange(4), **{"seed": 0, "epoch": 0, varied: count})
        order_counts[tuple(order)] += 1
    # Chi-squared with 23 degrees of freedom passes 49.7 once in a thousand.
    assert sum((order_counts[permutation] - 200) ** 2 / 200 for permutation in permutations(range(4))) < 49.7


def test_standardised_weights_are_in_the_datas_own_units_and_ignore_the_test_rows():
    x, labels = generate_measurements()
    x[50:] *= 1000
    dataset = replace(create_dataset(x, labels), test_mask=np.arange(60) >= 50)
    run = TrainingRun(
        dataset, update_config(TrainingConfig(), {"scale": "standard", "test": "given", "epochs": 5})
    ).train_to_end()
    mean, std, weights = x[:50].mean(axis=0), x[:50].std(axis=0), np.zeros(4)
    for row in list(range(50)) * 5:
        sample = np.append((x[row] - mean) / std, 1)
        weights += (labels[row] - (weights @ sample > 0)) * sample
    data_unit_weights = weights[:3] / std
    assert get_weights(run.build_model()) == [
        pytest.approx([*data_unit_weights, weights[3] - data_unit_weights @ mean])
    ]
    assert not run.build_model().weights.is_exact


def test_a_start_and_a_fixed_bias_stay_in_the_datas_own_units_when_scaling_is_asked_for():
    run = create_run(
        *generate_measurements(), scale="standard", init="1,-2,3", bias="0.5", fixed_bias=True, epochs=2
    ).train_to_end()
    assert get_weights(run.build_model(0)) == [pytest.approx([1, -2, 3, 0.5])]
    assert get_weights(run.build_model())[0][-1] == pytest.approx(0.5)


@pytest.mark.parametrize("options", [{}, {"init": "ones"}, {"bias": 1}, {"margin": 1}, {"fixed_bias": True}])
def test_no_option_turns_default_scaling_off(options):
    run = create_run(*generate_measurements(), preset="practical", **options)
    assert run.resolved_config.scaling == "standard"


def test_missing_values_are_filled_with_the_median_of_the_training_rows():
    x = [[1], [2], [9], [np.nan], [100], [200], [300]]
    dataset = replace(create_dataset(x, [0, 0, 1, 0, 1, 1, 1]), test_mask=np.arange(7) >= 4)
    assert TrainingRun(dataset, TrainingConfig(test_size=SplitMethod.GIVEN)).data.x[3, 0] == 2


def test_few_rows_and_complete_truth_tables_start_on_textbook():
    table = (np.arange(64)[:, None] >> np.arange(6)) & 1
    samples = [table[:30], table[:31], table, table[[0, *range(63)]]]
    presets = [get_default_config(create_dataset(x, x[:, 0])).preset for x in samples]
    assert presets == ["textbook", "practical", "textbook", "practical"]


def test_a_random_start_has_two_decimals_and_depends_on_the_seed():
    initial_weights = [
        get_weights(create_run(*generate_measurements(), init="random", seed=seed).build_model())[0]
        for seed in (0, 0, 1)
    ]
    assert initial_weights[0] == initial_weights[1] != initial_weights[2]
    assert all(
        abs(value) <= 1 and round(value, 2) == value for value in initial_weights[0] + initial_weights[2]
    )


def test_the_pocket_holds_weights_with_the_fewest_errors_that_the_run_passed_through():
    improved_count = 0
    for seed in range(60):
        run, reference = create_random_problem(seed, keep="pocket")
        initial_weights = reference.weights
        train_reference(reference, run.train_to_end())
        errors = [
            sum(
                reference.predict(weights, x) != label
                for x, label in zip(reference.x, reference.labels, strict=True)
            )
            for weights in (get_weights(run.build_model()), initial_weights, *reference.weight_history)
        ]
        assert errors[0] == min(errors[1:]), seed
        improved_count += errors[0] < errors[-1]
    assert improved_count >= 10


@pytest.mark.parametrize("rule", [{"rule": "gt"}, {"rule": "ge"}, {"margin": "1.5", "rate": "0.5"}])
@pytest.mark.parametrize("mode", ["two", "ovr", "argmax", "through the origin"])
def test_updates_from_a_zero_start_never_exceed_novikoffs_bound(rule, mode):
    bounded_count = 0
    for seed in range(8):
        rng = np.random.RandomState(seed)
        x = rng.randint(-4, 5, (7, 3))
        labels = (x @ rng.randn(3, 3 if mode in ("ovr", "argmax") else 2)).argmax(axis=1)
        if len(set(labels)) == 1:
            continue
        extra = {"multiclass": "ovr" if mode == "ovr" else "argmax", "fixed_bias": "origin" in mode}
        run = create_run(x, labels, epochs=100_000, **rule, **extra)
        report = check_data_separability(run.data)
        bounds = [report.compute_mistake_bound(unit) for unit in report.result.units]
        if None not in bounds:
            bounded_count += 1
            assert run.train_to_end().stop_reason == "converged"
            assert run.get_history().update_counts.sum() <= sum(bounds) + 1e-6
    assert bounded_count >= 4
