"""Writes a model as a Python module that needs only the standard library."""

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.models.model import Model
from perceptron_tui.formats.writers.python.module_source import ModuleSource
from perceptron_tui.formats.writers.python.preprocessing import add_preprocessing
from perceptron_tui.formats.writers.python.scoring import add_decision, add_scores, add_terms

MAX_WEIGHTS = 5_000_000


def generate_python_source(model: Model) -> str:
    """Return a module that defines `predict(sample)`."""
    module = ModuleSource(model.weights.is_exact)
    if model.parameter_count > MAX_WEIGHTS:
        raise InputError("this model has too many weights to write as Python; save the workspace")
    add_preprocessing(model, module)
    add_terms(model, module)
    add_scores(model, module)
    add_decision(model, module)
    return module.render()
