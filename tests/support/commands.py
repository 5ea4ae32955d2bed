"""Running the `concorde` command, and waiting for things."""

import os
import socket
import subprocess
import sys
import time

CONCORDE = [sys.executable, "-m", "concorde"]


def run(*arguments, stdin="", **environment):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(
        [*CONCORDE, *map(str, arguments)], input=data, capture_output=True, env=os.environ | environment, timeout=300
    )
    return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())


def lines(*arguments, stdin=""):
    done = run(*arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\n")[:-1]


def refusal(*arguments, stdin="", **environment):
    """The one line with which a command refuses."""
    done = run(*arguments, stdin=stdin, **environment)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def torchrun(*arguments):
    """The command in two CPU processes, which meet on loopback."""
    launch = ["--nproc-per-node", "2", "--master-addr", "127.0.0.1", "--master-port", str(free_port())]
    return [
        sys.executable,
        "-m",
        "torch.distributed.run",
        *launch,
        "-m",
        "concorde",
        *map(str, arguments),
        "--device",
        "cpu",
    ]
