"""A reference perceptron in fractions. It shares no code with the package."""

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass
class ReferencePerceptron:
    """`weights` has each unit's weights and then its bias or, with a kernel, one weight for each sample.

    `coding` is "independent" (a label is a 0 or 1 for each unit), "ovr" or "argmax" (a label is an index).
    """

    x: list
    labels: list
    weights: list
    coding: str = "independent"
    rule: str = "gt"
    rate: Fraction = Fraction(1)
    margin: Fraction = Fraction(0)
    fixed_bias: bool = False
    degree: int = 1
    gamma: Fraction = Fraction(1)
    weight_history: list = field(default_factory=list)
    update_counts: list = field(default_factory=list)

    def compute_terms(self, sample):
        if self.degree == 1:
            return [*sample, 1]
        return [(1 + self.gamma * compute_dot(sample, z)) ** self.degree for z in self.x]

    def compute_scores(self, weights, sample):
        terms = self.compute_terms(sample)
        return [compute_dot(unit_weights, terms) for unit_weights in weights]

    def is_active(self, score):
        return score > 0 or (score == 0 and self.rule == "ge")

    def predict(self, weights, sample):
        scores = self.compute_scores(weights, sample)
        if self.coding == "independent":
            return [int(self.is_active(score)) for score in scores]
        return scores.index(max(scores))

    def compute_update_signs(self, row):
        """Return the sign of the update of each unit that this row updates."""
        label, scores = self.labels[row], self.compute_scores(self.weights, self.x[row])
        units = range(len(scores))
        if self.coding == "argmax":
            if self.rule != "margin":
                prediction = scores.index(max(scores))
                return {} if prediction == label else {label: 1, prediction: -1}
            competitor = max((unit for unit in units if unit != label), key=scores.__getitem__)
            return {label: 1, competitor: -1} if scores[label] - scores[competitor] <= self.margin else {}
        targets = label if self.coding == "independent" else [unit == label for unit in units]
        signs = {unit: 1 if target else -1 for unit, target in enumerate(targets)}
        if self.rule == "margin":
            return {unit: sign for unit, sign in signs.items() if sign * scores[unit] <= self.margin}
        return {unit: sign for unit, sign in signs.items() if self.is_active(scores[unit]) != (sign == 1)}

    def train_row(self, row):
        """Present one row, and return the number of updates."""
        signs = self.compute_update_signs(row)
        if self.degree == 1:
            direction = [*self.x[row], 0 if self.fixed_bias else 1]
        else:
            direction = [int(index == row) for index in range(len(self.x))]
        self.weights = list(self.weights)
        for unit, sign in signs.items():
            self.weights[unit] = [
                weight + sign * self.rate * value
                for weight, value in zip(self.weights[unit], direction, strict=True)
            ]
        self.weight_history.append(self.weights)
        return len(signs) // 2 if self.coding == "argmax" else len(signs)

    def train(self, max_epochs, get_order=None):
        """Return the stop reason. get_order gives the rows of an epoch, unless they are in file order."""
        epoch_end_weights = []
        for epoch in range(max_epochs):
            rows = get_order(epoch) if get_order else range(len(self.x))
            self.update_counts.append(sum(map(self.train_row, rows)))
            if not self.update_counts[-1]:
                return "converged"
            if not get_order and self.degree == 1 and self.weights in epoch_end_weights:
                return "cycle"
            epoch_end_weights.append(self.weights)
        return "limit"

    def compute_average_weights(self):
        return [
            [Fraction(sum(values), len(values)) for values in zip(*unit_history, strict=True)]
            for unit_history in zip(*self.weight_history, strict=True)
        ]


def compute_dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))
