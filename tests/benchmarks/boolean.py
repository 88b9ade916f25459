"""Counts the linearly separable Boolean functions of four inputs. OEIS A000609 gives 1,882."""

import time
from itertools import product

import numpy as np

from perceptron_tui.core.enums import UpdateCondition
from perceptron_tui.core.separability.check import SeparabilityProblem, check_separability


def count_separable(input_count):
    X = np.array(list(product((0, 1), repeat=input_count)), np.uint8)
    separable_count = 0
    for outputs in product((0, 1), repeat=len(X)):
        targets = np.array(outputs, np.uint8)[:, None]
        result = check_separability(SeparabilityProblem(X, ("f",), targets, UpdateCondition.GT, None))
        assert result.separable is not None, f"the function with outputs {outputs} is undecided"
        separable_count += result.separable
    return separable_count


if __name__ == "__main__":
    start_time = time.perf_counter()
    print(f"{count_separable(4):,} of 65,536 are separable ({time.perf_counter() - start_time:.0f} s)")
