import pytest

COLOURS = ("red", "blue", "grey")
KINDS = ("cat", "dog")


@pytest.fixture
def pets_path(tmp_path):
    """A file of 40 rows, with a column of ids, a numeric one, and three that could be the label."""
    rows = (
        f"pet {n},{n % 7 + 10 * (n % 2)}.5,{COLOURS[n % 3]},{2 + 2 * (n % 4 < 2)},{KINDS[n % 2]}\n"
        for n in range(40)
    )
    path = tmp_path / "pets.csv"
    path.write_text("name,weight,colour,legs,kind\n" + "".join(rows))
    return path
