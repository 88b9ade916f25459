"""Accumulates the imports, constants and statements of the generated module."""

import textwrap
from dataclasses import dataclass, field

from perceptron_tui.core.exact import format_exact_number

MODULE_DOCSTRING = '"""A perceptron trained with perceptron-tui."""'
_LINE_WIDTH = 100


@dataclass
class ModuleSource:
    """The parts of the generated source. Each of `statements` transforms the list `x` in `predict`.

    An exact model computes in fractions, so that it breaks ties as the original does.
    """

    is_exact: bool
    sample_description: str = "has a value for each of FEATURES, or None for a missing one"
    imports: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)

    def add_constant(self, name: str, value: object) -> None:
        prefix, literal = f"{name} = ", repr(value)
        # Wrapping could split a string literal.
        if "'" in literal or '"' in literal:
            self.constants.append(prefix + literal)
            return
        # As an indent, the prefix stays on the line of the opening bracket, however long the first number is.
        wrapper = textwrap.TextWrapper(
            _LINE_WIDTH, prefix, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
        self.constants.append(wrapper.fill(literal))

    def to_literal(self, value: float) -> int | float | str:
        """Return value in a form that the expression from format_conversion restores without loss."""
        if value == int(value):
            return int(value)
        return format_exact_number(value) if self.is_exact else float(value)

    def format_conversion(self, variable: str) -> str:
        return f"Fraction(str({variable}))" if self.is_exact else f"float({variable})"

    def render(self) -> str:
        imports = [*self.imports, "from fractions import Fraction"] if self.is_exact else self.imports
        docstring = f'"""`sample` {self.sample_description}."""'
        function = "\n    ".join(["def predict(sample):", docstring, *self.statements])
        header = "\n\n".join([MODULE_DOCSTRING, "\n".join(dict.fromkeys(imports))]).rstrip()
        return "\n\n\n".join([header, *self.definitions, "\n".join(self.constants), function]) + "\n"
