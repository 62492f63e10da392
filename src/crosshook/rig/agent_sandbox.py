"""A sandbox in which one agent's program can be started. It is all that a recipe needs of a box."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crosshook.rig.network import Network
from crosshook.rig.programs import Program
from crosshook.rig.sandbox import Sandbox, module_command

_SECONDS_TO_END = 10


class AgentSandbox(Sandbox):
    def __init__(self, agent: str, program: Program, repo_name: str = "project", base: str | None = None) -> None:
        super().__init__(repo_name, program.search_path, base)
        self.agent, self.program = agent, program
        self.program_env: dict[str, str] = {}  # What the program needs however it is started.
        self.confined = False  # Whether the program is started under `crosshook run`.

    @contextlib.contextmanager
    def started(
        self,
        args: Sequence[str],
        network: Network,
        env: Mapping[str, str] | None = None,
        driver: Sequence[str] = (),
        **popen: Any,
    ) -> Iterator[subprocess.Popen[bytes]]:
        """The agent's program as a process. On leaving it is ended, with every process that it started."""
        popen.setdefault("cwd", self.repo)
        environment = {**self.env, "PWD": str(popen["cwd"]), **self.program_env, **(env or {})}
        confining = [*module_command("crosshook"), "run", "--"] if self.confined else []
        with network.start([*driver, *confining, str(self.program.path), *args], environment, **popen) as child:
            try:
                yield child
            finally:
                child.terminate()  # Its keeper ends all that is below it.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_SECONDS_TO_END)
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
