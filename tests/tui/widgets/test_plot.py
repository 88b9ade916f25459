"""Charts are drawn on a thread."""

import threading

from perceptron_tui.core.errors import InputError
from perceptron_tui.plots.charts import MessageChart
from tests.tui.driver import TIMEOUT_SECONDS, run_app


async def test_a_slow_chart_delays_no_key_and_replaced_charts_are_skipped():
    may_finish, built_messages = threading.Event(), []

    def build_chart(message):
        built_messages.append(message)
        assert may_finish.wait(TIMEOUT_SECONDS)
        if message == "invalid":
            raise InputError("the scores overflow")
        return MessageChart(title=f"{message} title", message=f"{message} chart")

    async with run_app("gates") as driver:
        await driver.press("t")
        plot = driver.query("#history-plot")
        previous_title = plot.border_title
        plot.show_cached(build_chart, "first")
        await driver.wait_until(lambda: built_messages)
        await driver.press("+", wait=False)
        await driver.wait_until(lambda: "pace 4/s" in driver.text)
        assert plot.border_title == previous_title

        plot.show_cached(build_chart, "second")
        plot.show_cached(build_chart, "third")
        may_finish.set()
        await driver.wait_until_idle()
        assert built_messages == ["first", "third"]
        driver.assert_text_visible("third title", "third chart")

        plot.show_cached(build_chart, "invalid")
        await driver.wait_until_idle()
        driver.assert_text_visible("scores overflow")
        assert "third chart" not in driver.text
