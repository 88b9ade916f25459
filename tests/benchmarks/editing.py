"""The table's keys on large data, at 80×24 and without a terminal."""

import asyncio
import time

import numpy as np

from perceptron_tui.core.config.presets import PRESETS
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.column_layout import ColumnLayout
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema, create_numbered_features
from perceptron_tui.core.enums import Preset
from perceptron_tui.workspace.workspace import Workspace
from tests.benchmarks.common import BenchmarkResult, format_seconds
from tests.tui.driver import run_app

MAX_SECONDS = 0.1
ROW_COUNT = 100_000
FEATURE_COUNT = 12
REPEAT_COUNT = 3
# The keys that prepare each action, its last key, and the keys that revert it.
ACTIONS = {
    "Move in a sorted table": ("S", "down", "escape"),
    "Sort by a number": ("", "S", "escape"),
    "Sort by distinct names": ("left", "S", "escape right"),
    "Sort by margin": ("", "W", "escape"),
    "Filter by a range": ("| x 1 > 0", "enter", "escape"),
    "List the mistakes": ("", "m", "escape"),
    "Find a name": ("home / 9 9 9 9 9", "enter", ""),
    "Extend a selection": ("J", "J", "escape"),
    "Relabel half the rows": ("+ x 1 > 0 enter = a", "enter", "u"),
    "Delete half the rows": ("+ x 1 > 0 enter", "x", "u"),
    "Undo that": ("+ x 1 > 0 enter x", "u", ""),
}


def create_workspace(row_count):
    rng = np.random.RandomState(0)
    x = rng.randn(row_count, FEATURE_COUNT).round(3)
    dataset = Dataset(
        Schema(create_numbered_features(FEATURE_COUNT), ("a", "b")),
        x,
        (x[:, 0] + rng.randn(row_count) > 0).astype(np.int16),
        unused_features=(Feature("name", tuple(f"Name {number}" for number in rng.permutation(row_count))),),
        unused_x=np.arange(row_count, dtype=np.float64)[:, None],
        layout=ColumnLayout(tuple(range(1, FEATURE_COUNT + 1)), (0,), (FEATURE_COUNT + 1,)),
    )
    return Workspace("large", dataset, update_config(PRESETS[Preset.PRACTICAL], {"epochs": 2}))


async def measure_actions(row_count):
    """Return the CPU time of the app's thread, which excludes autosave and other background work."""
    durations = {}
    async with run_app() as driver:
        driver.app.create_workspace(create_workspace(row_count))
        await driver.wait_until_idle()
        await driver.press("T")
        for name, (setup_keys, key, reverting_keys) in ACTIONS.items():
            samples = []
            for _ in range(REPEAT_COUNT):
                await driver.press(*setup_keys.split())
                start_time = time.thread_time()
                await driver.press(key, wait=False)
                samples.append(time.thread_time() - start_time)
                await driver.wait_until_idle()
                await driver.press(*reverting_keys.split())
            durations[name] = float(np.median(samples))
    return durations


def run_benchmarks():
    for name, seconds in asyncio.run(measure_actions(ROW_COUNT)).items():
        description = f"{name}, {ROW_COUNT:,} rows"
        yield BenchmarkResult(
            description, format_seconds(seconds), format_seconds(MAX_SECONDS), seconds <= MAX_SECONDS
        )
