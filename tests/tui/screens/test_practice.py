import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.lessons.exercises.generator import ProblemRequest
from perceptron_tui.lessons.exercises.kinds import ProblemKind
from perceptron_tui.lessons.exercises.practice import FeedbackKind
from perceptron_tui.lessons.exercises.series import PracticeSeries
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from tests.tui.driver import run_app


async def test_an_assignment_is_not_a_comparison_in_ascii():
    async with run_app("gates", capabilities=TerminalCapabilities(ascii_only=True)) as driver:
        await driver.press("t", "p")
        driver.assert_text_visible("w <-w + rate")


async def test_a_wrong_answer_gets_a_cause_a_hint_and_the_working():
    async with run_app("gates:or", rate="0.5", init="1,-1", bias="-0.25") as driver:
        await driver.press("t", "n", "p")
        driver.assert_text_visible("Epoch 1, row 2", "x = (0, 1), target 1", "w = (1, −1), b = −0.25")
        assert "−1.25" not in driver.text
        await driver.submit("-1")
        driver.assert_text_visible("bias or threshold was forgotten")
        await driver.submit("7")
        driver.assert_text_visible("Hint: score = w·x + b.")
        await driver.submit("7")
        driver.assert_text_visible("Working: 1·0 − 1·1 − 0.25 = −1.25", "output?")
        await driver.submit("0", "y", "1 0")
        driver.assert_text_visible("Give 3 numbers")
        await driver.submit(" 3/4")
        driver.assert_text_visible("learning rate was forgotten")
        await driver.submit("(1, -1/2) 0,25")
        driver.assert_text_visible("Epoch 1, row 3", "w = (1, −0.5), b = 0.25", "2/4 right")
        driver.assert_snapshot("practice_80x24")
        await driver.press("q")
        driver.assert_text_visible("2 of 4 questions", "Revise: the bias is a weight", "by the learning rate")
        await driver.press("b", "escape", "escape", "p", "enter", "pagedown")
        driver.assert_text_visible("points, easy · problem 2", "w = (0, 0), b = 0")


@pytest.mark.parametrize("kind", [ProblemKind.POINTS, ProblemKind.CLASSES])
@pytest.mark.parametrize(
    "options",
    [
        {"course": "fausett"},
        {"course": "negnevitsky"},
        {"algorithm": "delta", "batch_size": 2},
        {"algorithm": "passive-aggressive"},
        {"dual": True},
        {"degree": 2},
    ],
)
def test_the_values_of_the_trace_are_accepted_at_every_step(options, kind):
    request = ProblemRequest(update_config(TrainingConfig(), options), options, kind=kind)
    practice = PracticeSeries(request, "", seed=1).practice
    problem = practice.problem
    while not practice.is_finished:
        row = dict(zip(problem.table.columns, problem.key_rows[practice.step_count + 1], strict=True))
        answer = " ".join(str(row[column]) for column in practice.question.columns)
        assert practice.describe_given_values() and practice.request_help().kind is FeedbackKind.HINT
        feedback = practice.submit_answer(answer or ("y" if practice.record.is_update else "n"))
        assert feedback.kind is FeedbackKind.CORRECT
