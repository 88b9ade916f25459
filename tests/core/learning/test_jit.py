"""Numba's cache, exercised in subprocesses on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import perceptron_tui

# The shuffle compiles in a fraction of the time of the training loop, and is cached in the same way.
SCRIPT = """
import sys
import numpy as np
from perceptron_tui.core.learning.backend import Compiler, listen_for_compilation
from perceptron_tui.core.learning.shuffle import shuffle_rows
rows, compiled, interpreted = np.arange(9), np.zeros(9, int), np.zeros(9, int)
with listen_for_compilation(lambda: print("compiling")):
    Compiler().call_compiled(shuffle_rows, None, compiled, rows, 1, 2)
shuffle_rows(interpreted, rows, 1, 2)
assert compiled.tolist() == interpreted.tolist()
print("registries" if "numba.np.arraymath" in sys.modules else "")
"""


@pytest.fixture
def package_directory(tmp_path):
    source = Path(perceptron_tui.__file__).parent
    return shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("__pycache__"))


def does_compile(package_directory):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", SCRIPT]
    process = subprocess.run(
        command, cwd=package_directory.parent, env=environment, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    # Importing Numba's registries takes longer than a small job, so only compiling may do it.
    assert ("registries" in process.stdout) == ("compiling" in process.stdout)
    return "compiling" in process.stdout


def test_the_cache_is_reused_until_a_source_changes_and_is_rebuilt_when_damaged(package_directory):
    assert does_compile(package_directory)
    assert not does_compile(package_directory)

    source = package_directory / "core/learning/shuffle.py"
    source.write_text(source.read_text().replace("25214903917, 11", "1103515245, 12345"))
    assert does_compile(package_directory)

    for pattern, contents in (("*.nbi", b""), ("*.nbc", b"not a pickle")):
        for path in package_directory.rglob(pattern):
            path.write_bytes(contents)
        assert does_compile(package_directory)
    assert not does_compile(package_directory)


def test_a_loop_that_was_imported_lazily_compiles(tmp_path):
    script = (
        "from perceptron_tui.lazy_imports import enable_lazy_imports; enable_lazy_imports([])\n"
        "import numpy as np\n"
        "from perceptron_tui.core.learning import backend, joint\n"
        "out = np.zeros(2)\n"
        "backend.Compiler().call_compiled(joint.compute_softmax, None, np.log([1.0, 3.0]), out)\n"
        "print(out.round(9))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert process.stdout == "[0.25 0.75]\n", process.stderr
