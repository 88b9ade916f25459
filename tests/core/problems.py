"""Small datasets for the tests, and random problems set up for both the package and the reference."""

import random
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import downcast_array
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features
from perceptron_tui.core.training.run import TrainingRun
from tests.core.reference import ReferencePerceptron

VALUE_SETS = ["0 1", "0 1 2 255", "-1 0 1 2", "-0.3 -0.1 0 0.1 0.2", "-1.25 0.5 0.75"]


def create_dataset(x, labels):
    x, labels = downcast_array(np.array(x, dtype=float)), np.array(labels)
    is_multilabel = labels.ndim == 2
    classes = tuple(map(str, range(labels.shape[1] if is_multilabel else labels.max() + 1)))
    schema = Schema(create_numbered_features(x.shape[1]), classes, is_multilabel=is_multilabel)
    return Dataset(schema, x, labels.astype(np.uint8 if is_multilabel else np.int16))


def create_config(**options):
    return update_config(TrainingConfig(), options)


def create_run(x, labels, **options):
    return TrainingRun(create_dataset(x, labels), create_config(**options))


def get_weights(model):
    return [model.weights.get_unit_values(unit) for unit in range(model.output_coding.unit_count)]


def create_random_problem(seed, degree=1, **overrides):
    """Return an untrained run and the equivalent reference. Values are coarse, so that ties are common."""
    rng = random.Random(seed)
    row_count, feature_count = rng.randint(3, 7), rng.randint(1, 3)
    coding = rng.choice(["binary", "independent", "ovr", "argmax"])
    values = rng.choice(VALUE_SETS).split()
    x = [[Fraction(rng.choice(values)) for _ in range(feature_count)] for _ in range(row_count)]
    if coding == "independent":
        unit_count, labels = 2, [[rng.randint(0, 1), rng.randint(0, 1)] for _ in range(row_count)]
    else:
        unit_count, classes = (1, [0, 1]) if coding == "binary" else (3, [0, 1, 2])
        labels = rng.sample(classes + rng.choices(classes, k=row_count - len(classes)), row_count)
    rule = rng.choice(["gt", "ge", "margin"])
    shared_options = {
        "rule": rule,
        "rate": Fraction(rng.choice(["1", "0.1", "1/3", "0.25", "2/7", "3"])),
        "margin": Fraction(rng.choice(["0", "0.2", "1", "1/3"]) if rule == "margin" else 0),
        "fixed_bias": rng.random() < 0.25,
        "degree": degree,
        "gamma": Fraction(rng.choice(["1", "0.5", "0.1"])),
    }
    initial_values = ["0"] if rng.random() < 0.4 else ["0", "0.1", "-0.3", "1", "-2/3"]
    weights = [
        [Fraction(rng.choice(initial_values)) for _ in range(feature_count + 1)] for _ in range(unit_count)
    ]
    options = {
        "init": [unit_weights[:-1] for unit_weights in weights],
        "bias": [unit_weights[-1] for unit_weights in weights],
        "multiclass": coding if coding in ("ovr", "argmax") else "auto",
        "order": rng.choice(["file", "file", "shuffle"]),
        "keep": rng.choice(["last", "average", "auto"]),
        "epochs": rng.randint(1, 14),
        "seed": seed,
    }
    run = create_run(x, labels, **shared_options | options | overrides)
    if degree > 1:
        weights = [[0] * row_count for _ in range(unit_count)]
    if coding == "binary":
        coding, labels = "independent", [[label] for label in labels]
    return run, ReferencePerceptron(x, labels, weights, coding, **shared_options)


def train_reference(reference, run):
    """Train reference with the epoch limit and the shuffles of run, and return the stop reason."""
    if run.config.sample_order == "shuffle":
        return reference.train(
            run.config.max_epochs, lambda epoch: run.learner.get_epoch_order(epoch).tolist()
        )
    return reference.train(run.config.max_epochs)
