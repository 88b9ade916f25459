"""Reading lines and blocks from a stream."""

import random

from perceptron_tui.formats.readers import lines
from perceptron_tui.formats.readers.lines import LineReader


def test_offsets_are_right_wherever_the_chunks_of_a_file_end(monkeypatch):
    rng = random.Random(0)
    for _ in range(200):
        monkeypatch.setattr(lines, "CHUNK_SIZE", rng.randint(1, 9))
        texts = [f"{'x' * rng.randint(0, 6)}\n" for _ in range(rng.randint(1, 6))] + [
            rng.choice(["x", "x\n"])
        ]
        reader, tail_count = LineReader.from_text("".join(texts)), rng.randint(1, 8)
        assert reader.find_tail_offset(tail_count) == len("".join(texts[:-tail_count]))
        assert reader.read_block(1).decode() == texts[0]
        assert reader.count_remaining("x") == "".join(texts[1:]).count("x")
        assert list(reader) == [text.removesuffix("\n") for text in texts[1:]]
        assert reader.tell() == (reader.size, len(texts))
