"""Slow reference algorithms that share no code with the separability check."""

from itertools import combinations, product

import numpy as np


def build_inequalities(X, targets, condition="gt", bias=None, class_count=0):
    """Yield rows (*a, c, is_strict), each meaning a·w + c > 0, or ≥ 0 if it is not strict."""
    for sample, target in zip(X, targets, strict=True):
        inputs = [*sample, 1] if bias is None else list(sample)
        if not class_count:
            sign = 2 * int(target) - 1
            is_strict = condition == "margin" or (condition == "gt") == (sign > 0)
            yield (*(sign * int(value) for value in inputs), sign * (bias or 0), is_strict)
        for competing_class in set(range(class_count)) - {target}:
            signs = [int(index == target) - int(index == competing_class) for index in range(class_count)]
            coefficients = (sign * int(value) for sign in signs for value in inputs)
            yield (*coefficients, 0, condition == "margin" or competing_class < target)


def is_feasible(inequalities):
    """Decide feasibility exactly by Fourier–Motzkin elimination."""
    rows = set(inequalities)
    while rows and len(next(iter(rows))) > 2:
        lower_bounds = [row for row in rows if row[0] > 0]
        upper_bounds = [row for row in rows if row[0] < 0]
        rows = {row[1:] for row in rows if row[0] == 0}
        for lower, upper in product(lower_bounds, upper_bounds):
            terms = (a * -upper[0] + b * lower[0] for a, b in zip(lower[1:-1], upper[1:-1], strict=True))
            rows.add((*terms, lower[-1] or upper[-1]))
    return all(constant > 0 or (constant == 0 and not is_strict) for constant, is_strict in rows)


def compute_distance_to_hull(points):
    """Return the distance from the origin to the convex hull of `points`, by enumerating its faces."""
    distances = []
    for size in range(1, points.shape[1] + 1):
        for face in map(np.array, combinations(points, size)):
            normal = np.linalg.lstsq(face, np.ones(size))[0]
            coefficients = np.maximum(np.linalg.lstsq(face.T, normal)[0], 0)
            if coefficients.any():
                distances.append(np.linalg.norm(coefficients @ face) / coefficients.sum())
    return min(distances)
