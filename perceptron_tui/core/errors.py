"""Errors that reach the user, with messages that each interface renders in its own terms."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from string.templatelib import Template, convert
from typing import Any, override

type Message = str | Template


@dataclass(frozen=True)
class Parameter:
    """A reference, inside a message, to a parameter that the user can set, optionally with a value.

    `name` is the released spelling, such as "fixed_bias". The commands render it as an option, the app as
    the title of a field, and the Python interface as a keyword argument.
    """

    name: str
    value: str = ""


def format_keyword_argument(parameter: Parameter) -> str:
    return f"{parameter.name}={parameter.value}" if parameter.value else parameter.name


class InputError(ValueError):
    """Invalid input. The message is one line that says what is wrong, where, and what to do."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    @override
    def __str__(self) -> str:
        return render_message(self.message)

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other constructor arguments than `args`, which the default would pass them.
        return type(self).__new__, (type(self), *self.args), vars(self)


class LimitExceededError(InputError):
    """The input has more rows, columns, cells or classes than the documented limit."""

    def __init__(self, quantity: str, count: int, limit: int) -> None:
        super().__init__(f"{count:,} {quantity} is past the limit of {limit:,}")
        self.quantity = quantity
        self.count = count
        self.limit = limit


class WeightOverflowError(InputError):
    """A weight or score of a training run left the range of float64."""

    def __init__(self, step: int | None = None) -> None:
        location = "" if step is None else f" at step {step:,}"
        rate, start, scale = Parameter("rate"), Parameter("init"), Parameter("scale", "standard")
        super().__init__(t"the weights overflow float64{location}; reduce {rate} or {start}, or use {scale}")
        self.step = step


class DivergenceError(InputError):
    """Gradient descent overshot until its weights grew without bound."""

    def __init__(self, learning_rate: Fraction, epoch: int) -> None:
        rate, smaller_rate = f"{float(learning_rate):g}", f"{float(learning_rate) / 10:g}"
        super().__init__(
            t"training diverged in epoch {epoch:,} with a rate of {rate}; "
            t"try {Parameter('rate', smaller_rate)} or {Parameter('rate', 'auto')}"
        )


class NotBinaryError(InputError):
    """A cut-off, or a curve over cut-offs, was requested of a model that has no single score."""

    def __init__(self, class_count: int, is_multilabel: bool = False) -> None:
        reason: Message = f"two classes, not {class_count:,}"
        if is_multilabel:
            reason = "two classes, not separate outputs"
        elif class_count == 2:
            reason = t"one score, and {Parameter('multiclass', 'argmax')} gives each class its own"
        super().__init__(t"{Parameter('cutoff')} needs {reason}")


class ScoreOverflowError(InputError):
    """A score at prediction time left the range of float64."""

    def __init__(self) -> None:
        super().__init__("an input is so large that its score overflows float64")


class OperationCancelledError(Exception):
    """Raised by a progress callback to abort the operation that called it."""


def render_message(
    message: Message | InputError, format_parameter: Callable[[Parameter], str] = format_keyword_argument
) -> str:
    """Return the message as text. A template may interpolate parameters, other messages and errors."""
    if isinstance(message, InputError):
        message = message.message
    if isinstance(message, str):
        return message
    parts = []
    for part in message:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part.value, Parameter):
            parts.append(format_parameter(part.value))
        elif isinstance(part.value, Template | InputError):
            parts.append(render_message(part.value, format_parameter))
        else:
            parts.append(format(convert(part.value, part.conversion), part.format_spec))
    return "".join(parts)
