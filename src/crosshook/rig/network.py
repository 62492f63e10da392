"""Starts a program so that all it can reach is one port of ours."""

from __future__ import annotations

import functools
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crosshook.runtime.errors import CrosshookError

_ENCLOSE = (sys.executable, "-I", "-S", str(Path(__file__).with_name("enclose.py")))
_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")))
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


@functools.cache
def isolation_fault() -> str | None:
    """Why this machine gives no network namespace, or None where it does."""
    if sys.platform != "linux":
        return "network namespaces exist only on Linux"
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = [*_ENCLOSE, str(theirs.fileno()), "0"]
        tried = subprocess.run(command, pass_fds=[theirs.fileno()], capture_output=True, text=True, check=False)
    return f"the system refused a network namespace: {tried.stderr.strip()}" if tried.returncode else None


def isolation_warning() -> str | None:
    fault = isolation_fault()
    return fault and f"Agents are not cut off from the network ({fault}). Their proxies are set to a dead port."


class Network:
    """The network of one program. `listener` accepts what it sends to `url`, once it is started.

    Without a namespace, its proxy variables name a dead port, which holds only a program that heeds them.
    """

    def __init__(self) -> None:
        self.isolated = isolation_fault() is None
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=64)
        self._port = self.listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        # Bound and never listening: connections are refused, and nobody else can take the port.
        self._dead = socket.socket()
        self._dead.bind(("127.0.0.1", 0))

    def __enter__(self) -> Network:
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.close()
        self._dead.close()

    def start(self, argv: Sequence[str], env: Mapping[str, str], **popen: Any) -> subprocess.Popen[bytes]:
        """Starts the program under a keeper. Terminating that ends the program and all that it started."""
        argv = [*_KEEPER, *argv]
        if not self.isolated:
            proxies = dict.fromkeys(_PROXY_VARIABLES, f"http://127.0.0.1:{self._dead.getsockname()[1]}")
            direct = dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1,localhost")
            return subprocess.Popen(argv, env={**env, **proxies, **direct}, start_new_session=True, **popen)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                command = [*_ENCLOSE, str(theirs.fileno()), str(self._port), *argv]
                child = subprocess.Popen(command, env=env, pass_fds=[theirs.fileno()], start_new_session=True, **popen)
            descriptors = socket.recv_fds(ours, 1, 1)[1]
        if not descriptors:
            raise CrosshookError(f"could not make a network namespace (exit {child.wait()})")
        self.listener.close()
        self.listener = socket.socket(fileno=descriptors[0])
        self.listener.set_inheritable(False)
        return child
