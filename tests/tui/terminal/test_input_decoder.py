"""Input means the same however a link splits or joins its bytes."""

from itertools import batched

import pytest
from textual import events

from perceptron_tui.tui.terminal.input_decoder import InputDecoder

CASES = [
    (b"\x1bt\x1b\x1bb", ["escape", "t", "escape", "escape", "b"]),
    (b"\x1b\x1b[A\x1bOB\x1b", ["escape", "\x1b[A", "\x1bOB", "escape"]),
    (b"a\x1b[0nb", ["a", "\x1b[0n", "b"]),
    (b"\x1b[?1;2cq\x1b[M !!x", ["q", "x"]),
    (b"\xff\xc3\xa9\xe9\x1b[15~", ["é", "\x1b[15~"]),
    (b"\x1b[200~q\x1b[31m\r1\x1b[201~n", ["pasted q\x1b[31m\r1", "n"]),
    (b"\x1b[200~cut short", ["pasted cut short"]),
]


def describe_token(token):
    if isinstance(token, events.Paste):
        return f"pasted {token.text}"
    return token.key if isinstance(token, events.Key) else token


@pytest.mark.parametrize("packet_size", [1, 2, 100])
@pytest.mark.parametrize(("data", "expected"), CASES)
def test_tokens_do_not_depend_on_packet_size(data, expected, packet_size):
    decoder = InputDecoder()
    packets = [*map(bytes, batched(data, packet_size, strict=False)), b""]
    tokens = [token for packet in packets for token in decoder.feed(packet)]
    assert list(map(describe_token, tokens)) == expected
    assert decoder.timeout_seconds is None
