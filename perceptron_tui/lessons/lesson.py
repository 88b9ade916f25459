"""The contents of a lesson."""

from dataclasses import dataclass

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.lessons.guide import Step


@dataclass(frozen=True)
class Lesson:
    """`text` is Markdown, with placeholders for keys. If `is_pretrained`, the initial weights are the model.

    `catalog_name` is the bundled lesson that this one is or was exported from, such as `gates:xor`, or "".
    """

    title: str
    text: str
    dataset: Dataset
    config: TrainingConfig
    steps: tuple[Step, ...] = ()
    is_pretrained: bool = False
    catalog_name: str = ""
