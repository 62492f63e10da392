"""Runs one real agent in a sandbox, against the scripted model."""

import contextlib
import itertools
import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.agents import find_program, load_recipe
from crosshook.rig.model import Aside, Model
from crosshook.rig.network import Network
from crosshook.rig.recipe import Dialogue, Options
from crosshook.rig.script import Reply, Request, Step
from crosshook.runtime.errors import CrosshookError

_MCP_SERVER = Path(__file__).with_name("mcp_server.py")


@dataclass(frozen=True)
class AgentRun:
    """What came of one run of an agent."""

    code: int | None  # None when it had to be stopped.
    output: str  # Its stdout and stderr: what the user sees.
    requests: list[Request]
    replies: list[Reply]  # All that the model answered, so their tokens add up to the session's usage.
    steps_left: int
    seconds: float
    isolated: bool  # False when there was no network namespace; `isolation_fault()` says why.

    @property
    def turns(self) -> list[Request]:
        return [request for request in self.requests if request.is_turn]

    @property
    def finished(self) -> bool:
        """The agent talked to the model, took every step of the script and ended by itself."""
        return self.code is not None and bool(self.turns) and not self.steps_left

    def times_seen(self, text: str) -> int:
        """How often the text stands in one request at most; each request repeats the conversation so far."""
        return max((request.text.count(text) for request in self.requests), default=0)

    def saw(self, text: str) -> bool:
        return self.times_seen(text) > 0


NOT_ON_WINDOWS = "running an agent needs Linux or macOS; on Windows, do that in WSL"


class Box(AgentSandbox):
    """A sandbox for one agent. Use one box from one thread at a time.

    `prefer_user` takes the program on PATH ahead of the pinned one. That PATH is all of the caller's that gets in.
    `base` is the folder to make it in, in place of the temp folder.
    """

    def __init__(
        self, agent: str, repo_name: str = "project", *, prefer_user: bool = False, base: str | None = None
    ) -> None:
        if os.name != "posix":
            raise CrosshookError(NOT_ON_WINDOWS)
        self.recipe = load_recipe(agent)
        program = find_program(agent, prefer_user=prefer_user)
        if program is None:
            raise CrosshookError(f"{agent} is not installed: no {self.recipe.executables[0]} on PATH or in the cache")
        super().__init__(agent, program, repo_name, base)
        if program.pinned:  # on PATH, as on a machine that has it
            (self.python.parent / self.recipe.executables[0]).symlink_to(program.path)
        self.program_env = self.recipe.environment(self)

    def version(self) -> str | None:
        """The version that the program itself reports."""
        said = self.root / "version"
        with said.open("wb") as out, (self.root / "output").open("wb") as errors, Network() as network:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": errors}
            with self.started(["--version"], network, None, (), **streams) as child:
                _wait(child, 60)
        text = said.read_text("utf-8", errors="replace") + self._output()  # A warning may name another version.
        found = re.search(r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.]*[0-9A-Za-z])?", text)
        return found[0] if found and child.returncode == 0 else None

    def run(
        self,
        calls: Iterable[Step] = (),
        prompt: str = "go",
        *,
        cwd: str | Path = "",
        args: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        approve: bool = True,
        trust: bool = True,
        model: str | None = None,
        mcp: bool = False,
        attended: bool = False,
        default_mode: bool = False,
        aside: Aside | None = None,
        timeout: float = 120,
    ) -> AgentRun:
        """Runs the agent headless while the model makes `calls`, one a turn.

        approve: tools are approved beforehand; otherwise a call that needs approval is refused.
        trust: the folder and its hooks are trusted, as by a user who accepted the prompts.
        mcp: the server `probe` is connected; `echoed()` lists what its tool `echo` was sent.
        attended: the agent is driven as its own interface would drive it, where the recipe can do that.
        default_mode: no mode is named, so the agent takes its own. Only recipes with an `interface` heed it.
        aside: answers a request in place of the script, or returns None.
        """
        began = time.monotonic()
        server = [str(self.python), str(_MCP_SERVER), str(self.root / "echoed")] if mcp else None
        with Network() as network:
            folder, chosen = self.repo / cwd, model or self.recipe.model
            launch = self.recipe.prepare(
                self, Options(network.url, prompt, folder, approve, trust, chosen, server, attended, default_mode)
            )
            stdin = subprocess.PIPE if launch.dialogue else subprocess.DEVNULL
            with (
                self._logged(
                    [*launch.args, *args], network, {**launch.env, **(env or {})}, folder, stdin, launch.driver
                ) as child,
                Model(network.listener, calls, aside, self.recipe.try_again) as scripted,
            ):
                if launch.dialogue:
                    _converse(child, launch.dialogue, self.root / "output", began + timeout)
                code = _wait(child, began + timeout - time.monotonic())
        seconds, left = time.monotonic() - began, len(scripted.steps)
        return AgentRun(code, self._output(), scripted.requests, scripted.replies, left, seconds, network.isolated)

    def echoed(self) -> list[str]:
        log = self.root / "echoed"
        return [json.loads(line) for line in log.read_text("utf-8").splitlines()] if log.exists() else []

    @contextlib.contextmanager
    def _logged(
        self,
        args: Sequence[str],
        network: Network,
        env: Mapping[str, str] | None = None,
        cwd: str | Path = "",
        stdin: int = subprocess.DEVNULL,
        driver: Sequence[str] = (),
    ) -> Iterator[subprocess.Popen[bytes]]:
        # A file, because a hook's leftover child would hold a pipe open.
        with (self.root / "output").open("wb") as log:
            streams = {"stdin": stdin, "stdout": log, "stderr": log}
            with self.started(args, network, env, driver, cwd=self.repo / cwd, **streams) as child:
                yield child

    def _output(self) -> str:
        return (self.root / "output").read_text("utf-8", errors="replace")


def _wait(child: subprocess.Popen[bytes], timeout: float) -> int | None:
    try:
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None


def _converse(child: subprocess.Popen[bytes], dialogue: Dialogue, output: Path, deadline: float) -> None:
    assert child.stdin
    with contextlib.suppress(BrokenPipeError), child.stdin as stdin:
        for heard in itertools.chain([None], _messages(child, output, deadline)):
            answer = dialogue(heard)
            if answer == "hang up":
                return
            if answer:
                stdin.write(json.dumps(answer).encode() + b"\n")
                stdin.flush()


def _messages(child: subprocess.Popen[bytes], output: Path, deadline: float) -> Iterator[dict[str, Any]]:
    """Each JSON line of the output, as it is written."""
    with output.open("rb") as file:
        line = b""
        while child.poll() is None and time.monotonic() < deadline:
            line += file.readline()
            if not line.endswith(b"\n"):
                time.sleep(0.02)
                continue
            if line.startswith(b"{"):
                yield json.loads(line)
            line = b""
