"""A label that would create a class is more often a typing error, so it has to be confirmed."""

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.tui.completion import complete_text
from perceptron_tui.workspace import edits

# Nothing can be trained with fewer classes, so these are created without a question.
MIN_CLASS_COUNT = 2


def find_unconfirmed_classes(schema: Schema, edited_schema: Schema) -> list[str]:
    if len(schema.classes) < MIN_CLASS_COUNT:
        return []
    return [name for name in edited_schema.classes if name not in schema.classes]


class LabelParser:
    """Rejects the name of a new class once, and accepts it if it is entered again."""

    def __init__(self) -> None:
        self._rejected_names: list[str] = []

    def parse_label(self, dataset: Dataset, text: str) -> tuple[Dataset, edits.Label]:
        edited, label = edits.parse_label(dataset, text)
        names = find_unconfirmed_classes(dataset.schema, edited.schema)
        if names and names != self._rejected_names:
            self._rejected_names = names
            message = f"create the class {quote_text(names[0])}? Enter again does"
            if completion := complete_text(text, dataset.schema.classes):
                message += f"; → completes it to {quote_text(completion)}"
            raise InputError(message)
        return edited, label
