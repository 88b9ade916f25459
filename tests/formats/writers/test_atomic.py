import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.writers.atomic import open_atomic, write_text


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), open_atomic(path) as stream:
        stream.write(b"new")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_and_a_mode_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, "né")
    assert link.is_symlink() and real.read_bytes() == "né".encode()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_private_file_is_readable_only_by_its_owner(tmp_path):
    with open_atomic(tmp_path / "secret", private=True):
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
    assert stat.S_IMODE((tmp_path / "secret").stat().st_mode) == 0o600


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(tmp_path / "pipe", "through")
        assert reader.read() == b"through"


@pytest.mark.parametrize(
    ("name", "message"), [("absent/file", "directory does not exist"), (".", "is a directory")]
)
def test_an_unwritable_path_is_rejected_with_its_cause(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_text(tmp_path / name, "text")


KILLED_WRITE_SCRIPT = """
import os, pathlib, signal, sys
from perceptron_tui.formats.writers.atomic import open_atomic

with open_atomic(pathlib.Path(sys.argv[1])):
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_the_next_write_deletes_the_temporary_file_of_a_killed_writer(tmp_path):
    process = subprocess.run([sys.executable, "-c", KILLED_WRITE_SCRIPT, tmp_path / "killed.csv"])
    assert (process.returncode, len(list(tmp_path.glob("*.tmp")))) == (-signal.SIGKILL, 1)
    (tmp_path / ".other-program.tmp").touch()
    write_text(tmp_path / "next.csv", "text")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".other-program.tmp", "next.csv"]


def test_a_write_leaves_the_temporary_file_of_a_running_writer(tmp_path):
    with open_atomic(tmp_path / "slow.csv") as stream:
        write_text(tmp_path / "fast.csv", "fast")
        stream.write(b"slow")
    assert (tmp_path / "slow.csv").read_text() == "slow"
