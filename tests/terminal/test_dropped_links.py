"""However the terminal disconnects, the work is saved and the process ends."""

import getpass
import os
import re
import shutil
import signal
import socket
import subprocess
import termios
import time
from contextlib import suppress

import pytest

from perceptron_tui.core.errors import InputError
from tests.terminal.autosave import load_last_workspace
from tests.terminal.remote import build_nonconverging_arguments, start_training
from tests.terminal.terminal import APP_PATH, TIMEOUT_SECONDS


def wait_without_reading(condition, timeout=TIMEOUT_SECONDS):
    """Wait without reading the terminal."""
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def get_process_field(field, pid):
    return subprocess.run(
        ["ps", "-o", f"{field}=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()


def stall_output(terminal):
    """From now on, every write to the terminal blocks."""
    descriptor = os.open(f"/dev/{get_process_field('tty', terminal.process.pid)}", os.O_WRONLY | os.O_NOCTTY)
    termios.tcflow(descriptor, termios.TCOOFF)
    os.close(descriptor)


def load_saved_step():
    with suppress(InputError):
        return load_last_workspace().step
    return 0


def edit_twice(terminal):
    """The second edit falls within autosave's pause, so it is the exit that has to save it."""
    terminal.press("1a", "6 samples")
    terminal.press("2a", "7 samples")


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_saves_and_restores_the_terminal(start_app, number):
    terminal = start_app("lines")
    edit_twice(terminal)
    terminal.process.kill(number)
    terminal.wait_until(lambda: not terminal.process.isalive(), "the exit", 2)
    assert terminal.wait_for_exit() == 128 + number
    assert len(load_last_workspace().dataset) == 7
    assert terminal.is_echo_enabled
    assert not terminal.screen.cursor.hidden
    assert b"\x1b[?1049l" in terminal.output[-100:]
    assert not {1000 << 5, 1002 << 5, 1006 << 5, 2004 << 5} & terminal.screen.mode


def test_a_closed_terminal_ends_it_even_under_a_parent_that_ignores_the_hang_up(spawn):
    terminal = spawn("sh", "-c", f"trap '' HUP; {APP_PATH} lines; exit 7")
    terminal.wait_for_text("q quit")
    edit_twice(terminal)
    terminal.hang_up()
    wait_without_reading(lambda: not terminal.process.isalive(), 2)
    assert (terminal.process.exitstatus, len(load_last_workspace().dataset)) == (7, 7)


@pytest.mark.parametrize("end", ["hang-up", "signal"])
def test_training_continues_while_the_link_stalls_and_is_saved_on_disconnect(start_app, end):
    terminal = start_app(*build_nonconverging_arguments("gates"), size=(120, 40))
    start_training(terminal, 100)
    stall_output(terminal)
    # More frames than Textual's own queue holds.
    for key in "-+" * 25:
        terminal.send(key)
        time.sleep(0.01)
    step_at_stall = load_saved_step()
    wait_without_reading(lambda: load_saved_step() > step_at_stall + 50)
    before = load_saved_step()
    time.sleep(0.1)
    terminal.hang_up() if end == "hang-up" else terminal.process.kill(signal.SIGTERM)
    wait_without_reading(lambda: not terminal.process.isalive(), 2)
    assert load_saved_step() > before


@pytest.fixture
def ssh(tmp_path):
    """The command that logs in to a private OpenSSH server on loopback."""
    server = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")
    if not (server and shutil.which("ssh")):
        pytest.skip("OpenSSH's server and client are not both installed")
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    server_options = [f"ListenAddress=127.0.0.1:{port}", f"HostKey={tmp_path}/host", "PidFile=none"]
    server_options += [f"AuthorizedKeysFile={tmp_path}/user.pub", "AuthenticationMethods=publickey"]
    server_options += ["StrictModes=no", "PermitUserRC=no", "AcceptEnv=XDG_* LC_ALL"]
    client_options = [f"UserKnownHostsFile={tmp_path}/known", f"IdentityFile={tmp_path}/user", f"Port={port}"]
    client_options += ["IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes", "SendEnv=XDG_* LC_ALL"]
    command = [server, "-D", "-e", "-f", "/dev/null", *(f"-o{option}" for option in server_options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            if "listening" not in (message := process.stderr.readline()):
                pytest.skip(f"sshd cannot start here: {message.strip()}")
            options = (f"-o{option}" for option in client_options)
            yield ["ssh", "-t", "-F", "/dev/null", *options, f"{getpass.getuser()}@127.0.0.1"]
        finally:
            process.terminate()


def get_text_without_bar(terminal):
    """Textual rounds a progress bar to the width that it had when its value was set."""
    return re.sub("[╸╺]", "━", terminal.text)


def test_work_resumes_after_an_ssh_connection_is_cut(spawn, ssh, tmp_path):
    first = spawn(*ssh, f"echo $$ >{tmp_path}/pid; exec {APP_PATH} lines")
    first.wait_for_text("q quit")
    first.press("258a", "6 samples")
    first.press("te", "paused")
    first.send("nnn")
    first.wait_until(lambda: re.search("epoch 2.*sample 3", first.text, re.IGNORECASE), "the ninth step")
    first.wait_until_quiet()
    first.process.kill(signal.SIGKILL)
    wait_without_reading(
        lambda: get_process_field("stat", int((tmp_path / "pid").read_text()))[:1] in ("", "Z"), 2
    )
    assert load_saved_step() == 9

    second = spawn(*ssh, APP_PATH, "last")
    second.wait_until(
        lambda: get_text_without_bar(second) == get_text_without_bar(first), f"this screen:\n{first.text}\n"
    )
    second.press("d", "6 samples")
    second.send("q")
    assert second.wait_for_exit() == 0
    assert load_last_workspace().dataset.x[5].tolist() == [0, 1, 0, 0, 1, 0, 0, 1, 0]
