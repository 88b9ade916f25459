import math
import os
import sys
from pathlib import Path

import pytest

import perceptron_tui
from perceptron_tui.cli import progress

INPUT_FILES = {
    "points.csv": "a,b,class\n1,2,no\n2,5,yes\n0,1,no\n4,4,yes\n",
    "fruit.csv": "id,colour,size,class\n1,red,1,berry\n2,green,8,melon\n3,red,,berry\n4,green,9,melon\n"
    "5,blue,0.5,berry\n6,yellow,7,melon\n",
    "commas.csv": '"size, cm",b,"kind, true"\n1,2,"x, y"\n2,5,y\n0,1,"x, y"\n4,4,y\n5,5,z\n',
    "duplicates.csv": "a,b,class\n1,2,no\n5,5,yes\n1,2,yes\n",
    "one-class.csv": "a,b,class\n1,2,no\n2,3,no\n",
    "huge.csv": "a,b,class\n1e308,2,no\n-1e308,5,yes\n1e300,1,yes\n",
    "empty.csv": "",
    "damaged.perceptron": "PK but no more",
}


@pytest.fixture(autouse=True)
def disable_plain_progress(monkeypatch):
    """On a slow machine, progress lines would otherwise appear in the standard error of any command."""
    monkeypatch.setattr(progress, "PLAIN_INITIAL_DELAY_SECONDS", math.inf)


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """A temporary current directory that contains INPUT_FILES."""
    for name, text in INPUT_FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def subprocess_environment(monkeypatch):
    """Make `perceptron-tui` and `python -m perceptron_tui` run the package under test, in any directory."""
    monkeypatch.setenv("PYTHONPATH", str(Path(perceptron_tui.__file__).parent.parent))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
