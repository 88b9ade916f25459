import time
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from perceptron_tui.core.enums import UpdateCondition
from perceptron_tui.core.separability import feasibility
from perceptron_tui.core.separability.check import (
    SeparabilityProblem,
    SeparabilityResult,
    UnitSeparability,
    check_separability,
)
from perceptron_tui.core.separability.deadline import SolverAbortedError, UndecidedReason
from perceptron_tui.core.separability.solver import ConvexProgram
from tests.benchmarks.boolean import count_separable
from tests.core.separability.reference import build_inequalities, compute_distance_to_hull, is_feasible

GATE_INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
ZERO = Fraction(0)


def check_unit(X, targets, condition="gt", bias=None, class_count=0, **limits):
    """Return the result for one binary unit or, with a `class_count`, for argmax."""
    names = tuple(map(str, range(class_count or 1)))
    targets = np.array(targets, int) if class_count else np.array(targets, np.uint8)[:, None]
    problem = SeparabilityProblem(np.array(X, float), names, targets, UpdateCondition(condition), bias)
    return check_separability(problem, **limits).units[0]


def make_solver_fail(monkeypatch):
    def abort(*_):
        raise SolverAbortedError(UndecidedReason.PRECISION)

    monkeypatch.setattr(ConvexProgram, "solve", abort)


@pytest.mark.parametrize(("inputs", "expected"), [(1, 4), (2, 14), (3, 104)])
def test_the_count_of_separable_boolean_functions_is_that_of_oeis_a000609(inputs, expected):
    assert count_separable(inputs) == expected


def test_and_has_the_margin_and_bound_of_a_hand_calculation(capfd):
    # The maximum-margin boundary is 2·x₁ + 2·x₂ − 3, whose weights have squared norm 17.
    unit = check_unit(GATE_INPUTS, [0, 0, 0, 1])
    assert (unit.separable, unit.radius_squared) == (True, 3)
    assert unit.margin == pytest.approx(17**-0.5) and unit.margin <= 17**-0.5
    assert unit.compute_mistake_bound(Fraction(1), ZERO) == pytest.approx(51)
    assert unit.compute_mistake_bound(Fraction(1, 2), Fraction(1)) == pytest.approx((3 + 4) * 17)
    assert capfd.readouterr() == ("", "")


def test_argmax_of_two_classes_has_the_bound_of_one_unit():
    unit = check_unit(GATE_INPUTS, [0, 0, 0, 1], class_count=2)
    assert (unit.name, unit.uses_argmax) == ("argmax", True)
    assert unit.margin == pytest.approx((2 / 17) ** 0.5)
    assert unit.compute_mistake_bound(Fraction(1), ZERO) == pytest.approx(51)


def test_each_unit_gets_its_own_result():
    targets = np.array([[0, 0], [1, 1], [1, 1], [1, 0]], np.uint8)
    X = np.array(GATE_INPUTS, np.uint8)
    result = check_separability(SeparabilityProblem(X, ("or", "xor"), targets, UpdateCondition.GT, None))
    assert [(unit.name, unit.conflict_rows) for unit in result.units] == [("or", ()), ("xor", (0, 1, 2, 3))]
    assert result.separable is False
    assert result.units[1].compute_mistake_bound(Fraction(1), ZERO) is None


@pytest.mark.parametrize(
    ("unit_results", "expected"), [((True, None), None), ((None, False), False), ((True,), True)]
)
def test_one_conflict_takes_precedence_over_an_undecided_unit(unit_results, expected):
    units = tuple(UnitSeparability("unit", separable) for separable in unit_results)
    assert SeparabilityResult(units).separable is expected


@pytest.mark.parametrize("class_count", [0, 3])
def test_identical_samples_with_different_labels_are_reported_before_other_conflicts(class_count):
    unit = check_unit([*GATE_INPUTS, [0.5, 0.0], [0.5, -0.0]], [0, 1, 1, 0, 1, 0], class_count=class_count)
    assert (unit.separable, unit.has_identical_rows, unit.conflict_rows) == (False, True, (4, 5))


@pytest.mark.parametrize(("condition", "conflict"), [("gt", ()), ("ge", (0,)), ("margin", (0,))])
def test_through_the_origin_the_update_condition_decides_a_sample_at_the_origin(condition, conflict):
    unit = check_unit(GATE_INPUTS, [0, 1, 1, 1], condition, ZERO)
    assert (unit.separable, unit.conflict_rows, unit.margin) == (not conflict, conflict, None)


def test_a_threshold_is_decided_without_a_margin():
    assert check_unit(GATE_INPUTS, [0, 0, 0, 1], bias=Fraction(-1)).margin is None
    assert check_unit(GATE_INPUTS, [0, 0, 0, 1], bias=Fraction(-1)).separable
    assert check_unit(GATE_INPUTS, [0, 0, 0, 1], bias=Fraction(1)).conflict_rows == (0,)


def test_decimals_are_compared_exactly():
    # In binary floats these three points are not collinear, and so would be separable.
    assert check_unit([[0.1, 0.7], [0.2, 0.8], [0.3, 0.9]], [1, 0, 1]).conflict_rows == (0, 1, 2)
    assert check_unit([[0.1, 0.3], [-0.3, -0.9], [1, 0]], [0, 0, 1], bias=ZERO).separable


@pytest.mark.parametrize("class_count", [0, 3])
@pytest.mark.parametrize("solver_fails", [False, True])
def test_results_match_exact_elimination_and_conflicts_are_minimal(monkeypatch, class_count, solver_fails):
    if solver_fails:
        make_solver_fail(monkeypatch)
    random_state = np.random.RandomState(class_count)
    for _ in range(250):
        X = random_state.randint(-2, 3, (random_state.randint(1, 5 if class_count else 8), 2))
        targets = random_state.randint(0, class_count or 2, len(X))
        bias = [None, ZERO, ZERO, Fraction(-3, 2), Fraction(1)][random_state.randint(5)]
        options = (random_state.choice(["gt", "ge", "margin"]), bias, class_count)
        unit = check_unit(X / 10, targets, *options)
        assert unit.separable is is_feasible(build_inequalities(X, targets, *options))
        rows = list(unit.conflict_rows)
        if rows:
            assert not is_feasible(build_inequalities(X[rows], targets[rows], *options))
            for subset in map(list, combinations(rows, len(rows) - 1) if not unit.has_identical_rows else ()):
                assert is_feasible(build_inequalities(X[subset], targets[subset], *options))


@pytest.mark.parametrize("bias", [None, ZERO])
@pytest.mark.parametrize("class_count", [0, 3])
def test_the_margin_is_the_distance_to_the_convex_hull(class_count, bias):
    random_state = np.random.RandomState(1)
    for _ in range(15):
        X = random_state.randint(1, 30, (3 if class_count else 7, 2)) * random_state.choice([-1, 1], (1, 2))
        targets = (X @ random_state.randn(2, class_count or 2)).argmax(axis=1)
        points = np.array(
            [row[:-2] for row in build_inequalities(X, targets, "gt", bias, class_count)], float
        )
        margin = check_unit(X, targets, bias=bias, class_count=class_count).margin
        assert margin == pytest.approx(compute_distance_to_hull(points), rel=1e-4)


def test_the_margin_of_many_features_is_that_of_a_simplex():
    # Unit vectors are nearest the origin at their mean.
    assert check_unit(np.eye(400), np.arange(400) % 2, bias=ZERO).margin == pytest.approx(1 / 20, rel=1e-4)


def test_a_known_margin_is_found_among_many_rows():
    X = np.random.RandomState(0).uniform(-1, 1, (100_000, 20))
    X[:, 0] += np.sign(X[:, 0]) * 0.01
    X[:2] = np.outer([0.01, -0.01], np.eye(20)[0])
    assert check_unit(X, X[:, 0] > 0).margin == pytest.approx(0.01, rel=1e-4)


def test_a_large_conflict_has_a_positive_combination_that_cancels():
    random_state = np.random.RandomState(0)
    X, targets = random_state.randn(600, 80), random_state.randint(0, 2, 600)
    rows = list(check_unit(X, targets).conflict_rows)
    signed = np.column_stack([X, np.ones(600)])[rows] * (2 * targets[rows, None] - 1)
    combination = np.linalg.svd(signed.T)[2][-1]
    assert len(rows) == 82 and abs(np.sign(combination).sum()) == 82


@pytest.mark.parametrize(
    "X",
    [
        [[0, 0], [1, 1 + 1e-12], [2, 2]],
        [[0, 0], [1, 1 + 1e-15], [2, 2]],
        [[0, 0], [1e9, 1e-9], [2e9, 0]],
        [[0, 0], [1e300, 1e-300], [1.5e300, 0]],
        [[-1e308, 0], [0, 5e-324], [1e308, 0]],
    ],
)
@pytest.mark.filterwarnings("error")
def test_barely_separable_data_is_separable(X):
    assert check_unit(X, [0, 1, 0]).separable is True


def test_a_gap_of_1e_minus_12_is_separable():
    assert check_unit([[0, 0], [2, 2], [1, 1.000000000001], [0, 5]], [0, 0, 1, 1]).separable is True


def test_a_gap_of_1e_minus_12_in_a_large_dataset_is_undecided_for_lack_of_precision():
    X = np.vstack([[[0, 0], [2, 2], [1, 1.000000000001]], np.linspace([0, 5], [1, 6], 10_000)])
    unit = check_unit(X, np.arange(len(X)) >= 2)
    assert (unit.separable, unit.undecided_reason) == (None, UndecidedReason.PRECISION)


def test_too_many_variables_are_undecided_for_size():
    unit = check_unit(np.eye(2, 2_000_001), [0, 1])
    assert (unit.separable, unit.undecided_reason) == (None, UndecidedReason.SIZE)


def test_a_large_offset_does_not_change_the_result():
    timestamps = 1_700_000_000 + np.arange(10)[:, None]
    assert check_unit(timestamps, np.arange(10) > 4).separable
    assert check_unit(timestamps, np.arange(10) == 4).separable is False


def test_a_conflict_within_rounding_error_does_not_prevent_a_result():
    random_state = np.random.RandomState(0)
    for _ in range(20):
        X = np.array(list(product(range(4), repeat=2))) / 7 * np.pi + 1 / 3
        assert check_unit(X, random_state.permutation(16) < 8).separable is not None


@pytest.mark.parametrize("margin", [0.0, 1.0])
def test_an_incorrect_solution_from_the_solver_is_rejected(monkeypatch, margin):
    monkeypatch.setattr(feasibility, "MAX_RATIONAL_TABLEAU_CELLS", 0)
    monkeypatch.setattr(ConvexProgram, "solve", lambda *_: (np.array([1.0, -1.0, 0.5, margin]), np.ones(4)))
    assert check_unit(GATE_INPUTS, [0, 0, 0, 1]).separable is None


@pytest.mark.parametrize("bias", [None, ZERO, Fraction(1)])
def test_no_samples_and_a_single_class_are_separable(bias):
    assert check_unit(np.empty((0, 2)), [], bias=bias).separable
    assert check_unit(GATE_INPUTS, [0, 0, 0, 0], bias=bias, class_count=1).separable


@pytest.mark.parametrize("stop", ["timeout", "cancel"])
def test_a_long_search_is_undecided_after_a_timeout_or_cancellation(stop):
    random_state = np.random.RandomState(0)
    X, targets = random_state.rand(3000, 200), random_state.randint(0, 10, 3000)
    start = time.monotonic()
    limits = (
        {"timeout_seconds": 0.5}
        if stop == "timeout"
        else {"is_cancelled": lambda: time.monotonic() > start + 0.5}
    )
    unit = check_unit(X, targets, class_count=10, **limits)
    assert (unit.separable, unit.undecided_reason) == (None, UndecidedReason.TIMEOUT)
    assert time.monotonic() < start + 3


def test_an_exception_from_the_cancel_check_stops_the_solver_and_reaches_the_caller():
    random_state = np.random.RandomState(0)
    deadline = time.monotonic() + 1.5

    def raise_after_deadline():
        if time.monotonic() > deadline:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_unit(
            random_state.rand(3000, 200),
            random_state.randint(0, 10, 3000),
            class_count=10,
            timeout_seconds=3,
            is_cancelled=raise_after_deadline,
        )
    assert time.monotonic() < deadline + 1.4


def test_sonar_is_separable_by_a_narrow_margin(shared_data):
    table = np.loadtxt(shared_data / "sonar.all-data", str, delimiter=",")
    # From SciPy's non-negative least squares.
    assert check_unit(table[:, :60].astype(float), table[:, 60] == "R").margin == pytest.approx(
        0.00107931, rel=1e-5
    )


def test_the_mistake_bound_of_the_homework_set_covers_its_45_updates(shared_data):
    table = np.loadtxt(shared_data / "hw1_15_train.dat")
    assert check_unit(table[:, :4], table[:, 4] > 0, "margin").compute_mistake_bound(Fraction(1), ZERO) >= 45


def test_only_versicolor_and_virginica_conflict(shared_data):
    table = np.genfromtxt(shared_data / "iris.data", str, delimiter=",")
    unit = check_unit(
        table[:, :4].astype(float), np.unique(table[:, 4], return_inverse=True)[1], class_count=3
    )
    assert unit.separable is False and len(unit.conflict_rows) <= 6 and min(unit.conflict_rows) >= 50


def test_unscaled_wine_is_separable(shared_data):
    table = np.loadtxt(shared_data / "wine.data", delimiter=",")
    # From SciPy's non-negative least squares.
    assert check_unit(table[:, 1:], table[:, 0] - 1, class_count=3).margin == pytest.approx(
        0.1238777, rel=1e-5
    )
