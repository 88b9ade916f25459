"""Sequences of the names x1, x2, ... that create each element on demand, as there may be millions."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self, overload, override

import numpy as np

from perceptron_tui.core.arrays import IntArray

_NUMBERED_NAME = re.compile(r"x(0|[1-9][0-9]{0,8})")


class NumberedSequence[Element](Sequence[Element]):
    """An immutable sequence with one element for each of the ascending `numbers`."""

    def __init__(self, numbers: range | IntArray) -> None:
        self.numbers = numbers

    @abstractmethod
    def _create_element(self, name: str) -> Element: ...

    @override
    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> Element: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    @override
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return type(self)(self.numbers[index])
        return self._create_element(f"x{self.numbers[index]}")

    @override
    def __iter__(self) -> Iterator[Element]:
        return (self._create_element(f"x{number}") for number in self.numbers)

    @override
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        if isinstance(self.numbers, range) and isinstance(other.numbers, range):
            return self.numbers == other.numbers
        return np.array_equal(self.to_array(), other.to_array())

    @override
    def __hash__(self) -> int:
        return len(self)

    def to_array(self) -> IntArray:
        numbers = self.numbers
        return np.arange(numbers.start, numbers.stop, numbers.step) if isinstance(numbers, range) else numbers

    def select(self, indices: IntArray) -> Self:
        """Return the elements at these ascending indices."""
        numbers = self.numbers
        return type(self)(
            numbers.start + numbers.step * indices if isinstance(numbers, range) else numbers[indices]
        )


class NumberedNames(NumberedSequence[str]):
    @override
    def _create_element(self, name: str) -> str:
        return name

    @override
    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self.find_names([name])[0] >= 0)

    def find_names(self, names: Sequence[str]) -> IntArray:
        """Return the index of each of names, or -1."""
        numbers = names.to_array() if isinstance(names, NumberedNames) else _parse_numbers(names)
        if isinstance(self.numbers, range) and self.numbers.step == 1:
            indices = numbers - self.numbers.start
            return np.where((indices >= 0) & (indices < len(self)), indices, -1)
        own_numbers = self.to_array()
        return np.where(np.isin(numbers, own_numbers), np.searchsorted(own_numbers, numbers), -1)


def parse_name_number(name: str) -> int | None:
    """Return 7 for `x7`, and None for a name of any other form."""
    match = _NUMBERED_NAME.fullmatch(name)
    return int(match[1]) if match else None


def _parse_numbers(names: Sequence[str]) -> IntArray:
    """Return 7 for `x7`, and -1 for a name of any other form."""
    return np.array([-1 if number is None else number for number in map(parse_name_number, names)], np.intp)


def find_columns(available_names: Sequence[str], names: Sequence[str]) -> IntArray:
    """Return the index of each of names among available_names, or -1."""
    if isinstance(available_names, NumberedNames):
        return available_names.find_names(names)
    indices = {name: index for index, name in enumerate(available_names)}
    return np.array([indices.get(name, -1) for name in names], np.intp)


def select_elements[Element](elements: Sequence[Element], indices: IntArray) -> Sequence[Element]:
    """Return the elements at these ascending indices. A NumberedSequence stays one."""
    if isinstance(elements, NumberedSequence):
        return elements.select(indices)
    return tuple(elements[index] for index in indices.tolist())
