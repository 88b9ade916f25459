"""The list of bundled lessons. Home's first frame needs it, so it imports no NumPy and reads no file."""

from dataclasses import dataclass

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_list, quote_text

LESSON_SUFFIX = ".toml"


@dataclass(frozen=True)
class CatalogEntry:
    """The first of `variants` is the default."""

    summary: str
    variants: tuple[str, ...] = ()


LESSONS = {
    "gates": CatalogEntry(
        "Learn OR and AND, and see XOR fail", ("or", "and", "nand", "nor", "xor", "xnor", "network")
    ),
    "points": CatalogEntry("Move a line until it splits your points"),
    "lines": CatalogEntry("Three units look for lines in a 3×3 grid"),
    "bits": CatalogEntry("Two units count the ones in 21 bits", ("extremes", "fifteen", "ladder", "single")),
    "animals": CatalogEntry("Five classes compete for the highest score"),
    "digits": CatalogEntry("Read 28×28 digits, and draw your own"),
    "spam": CatalogEntry("Learn which words give spam away"),
}


def is_lesson(source: str) -> bool:
    """Return whether `source` names a bundled lesson."""
    return source.partition(":")[0] in LESSONS


def is_lesson_file(source: str) -> bool:
    return source.lower().endswith(LESSON_SUFFIX)


def get_lesson_file_name(source: str) -> str:
    """`source` is a name such as `gates`, or a name and a variant such as `gates:xor`."""
    name, _, variant = source.partition(":")
    if name not in LESSONS:
        raise InputError(f"{quote_text(name)} is not a lesson; the lessons are {format_list(LESSONS)}")
    variants = LESSONS[name].variants
    if variant and variant.lower() not in variants:
        choices = format_list(variants) or "none"
        raise InputError(f"{name} has no variant {quote_text(variant)}; it has {choices}")
    stem = f"{name}-{variant.lower() or variants[0]}" if variants else name
    return stem + LESSON_SUFFIX
