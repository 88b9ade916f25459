"""Reads IDX, the format of the MNIST files."""

import struct

import numpy as np

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.readers.arrays import convert_array, read_array
from perceptron_tui.formats.source import Source
from perceptron_tui.formats.table import FileFormat, Table

_DTYPES_BY_CODE = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_MAX_AXIS_COUNT = 4


def is_idx(prefix: bytes) -> bool:
    if len(prefix) < 4:
        return False
    return prefix[:2] == b"\0\0" and prefix[2] in _DTYPES_BY_CODE and 1 <= prefix[3] <= _MAX_AXIS_COUNT


def read_idx(source: Source) -> Table:
    _, _, dtype_code, axis_count = source.stream.read(4)
    try:
        shape = struct.unpack(f">{axis_count}I", source.stream.read(4 * axis_count))
    except struct.error as error:
        raise InputError("the IDX header is truncated") from error
    array = read_array(source.stream, shape, np.dtype(_DTYPES_BY_CODE[dtype_code]), source.progress)
    return convert_array(array.reshape(shape), FileFormat.IDX, source.progress)
