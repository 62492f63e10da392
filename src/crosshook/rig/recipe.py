"""What `adapters/<id>/recipe.py` says: how to start that agent on the scripted model, and how its tools are called."""

from __future__ import annotations

import importlib
import json
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from crosshook.errors import CrosshookError, unknown
from crosshook.rig.script import INPUT_TOKENS, Call
from crosshook.runtime.dialect import ADAPTERS

if TYPE_CHECKING:
    from crosshook.rig.box import Box

MCP_SERVER = "probe"


@dataclass(frozen=True)
class Options:
    """One run's choices, as `Box.run` documents them."""

    url: str
    prompt: str
    cwd: Path
    approve: bool
    trust: bool
    model: str
    mcp_command: list[str] | None
    attended: bool = False


Message = dict[str, Any]
Dialogue = Callable[[Message | None], Message | Literal["hang up"] | None]


@dataclass(frozen=True)
class Launch:
    """The arguments that follow the executable, and what the environment needs besides the box's own.

    `dialogue` talks to an agent that takes JSON lines. It is given None, then each message that the agent prints.
    """

    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    dialogue: Dialogue | None = None


@dataclass(frozen=True)
class BareHooks:
    """Hooks to put straight into an agent's config: a command line for each native event."""

    commands: dict[str, str]
    seconds: int
    watched_file: str
    settings: dict[str, str]  # Further keys for each hook.

    def groups(self, per_second: int = 1) -> dict[str, list[dict[str, Any]]]:
        """In the shape that most agents share."""
        entry = {"type": "command", "timeout": self.seconds * per_second, **self.settings}
        return {native: [{"hooks": [{**entry, "command": command}]}] for native, command in self.commands.items()}


class Recipe(ABC):
    """Each recipe module has one subclass, and an instance of it named RECIPE."""

    registry = "npm"
    package: str
    version: str  # The pinned one; `Box.version()` asks the program.
    executables: tuple[str, ...]
    model = "scripted"
    patch_model: str | None = None  # Pass as `model=` to be offered the patch tool; None where there is none.

    # What it takes to make each event happen.
    full_context = INPUT_TOKENS  # The usage at which it compacts.
    summary_request: str | None = None  # Words by which its request for a summary is known.
    instructions_file = "AGENTS.md"
    delegates_in_background = False
    reports_failed_commands = True  # False where a command that fails counts as a tool that worked.
    stay_shut: dict[str, str] = {}  # Its own setting that makes a dead hook block.
    attended_events: tuple[str, ...] = ()  # Those that fire only with `attended=True`.
    unreachable_events: tuple[str, ...] = ()  # Those that it has, and no run here can bring about.

    @property
    def requirement(self) -> str:
        return f"{self.package}{'@' if self.registry == 'npm' else '=='}{self.version}"

    @abstractmethod
    def prepare(self, box: Box, options: Options) -> Launch:
        """Sets the agent up inside the box. Hooks that are configured there must stay as they are."""

    def environment(self, box: Box) -> dict[str, str]:
        """What the program needs however it is started, for `--version` too."""
        return {}

    @abstractmethod
    def wire_bare(self, box: Box, hooks: BareHooks) -> None:
        """Writes the hooks as a user would by hand, replacing those of an earlier call."""

    def shown(self, output: str) -> str:
        """The part of the output that is meant for the user."""
        return output

    def delegate(self, task: str) -> Call | None:
        """The call that starts a subagent, where a hook can hear of it."""
        return None

    def failing(self, word: str) -> Call:
        """A harmless call that fails, with `word` in its arguments."""
        return self.shell(f"false {word}") if self.reports_failed_commands else self.read(word)

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def write(self, path: str | Path, text: str) -> Call: ...

    @abstractmethod
    def edit(self, path: str | Path, old: str, new: str) -> Call:
        """`old` should be whole lines, and some agents want the file read first."""

    def read(self, path: str | Path) -> Call:
        """An agent with no tool for it reads through the shell."""
        return self.shell(f"cat {shlex.quote(str(path))}")

    def patch(self, body: str) -> Call:
        """`body` is what stands between the Begin Patch and End Patch lines."""
        raise CrosshookError(f"{self.package} has no patch tool")

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> Call:
        return Call(f"mcp__{server}__{tool}", args)


def runnable_agents() -> list[str]:
    return sorted(path.parent.name for path in Path(ADAPTERS).glob("*/recipe.py"))


def load_recipe(agent: str) -> Recipe:
    if agent not in runnable_agents():
        raise unknown("runnable agent", agent, runnable_agents())
    recipe: Recipe = importlib.import_module(f"crosshook.adapters.{agent}.recipe").RECIPE
    return recipe


def patch_envelope(body: str) -> str:
    return f"*** Begin Patch\n{body}*** End Patch\n"


def mcp_servers(options: Options, **extra: Any) -> dict[str, Any]:
    """The table of servers as most agents spell it; empty when the run has none."""
    command = options.mcp_command
    return {MCP_SERVER: {"command": command[0], "args": command[1:], **extra}} if command else {}


def merge_json(path: Path, ours: dict[str, Any]) -> None:
    """Sets our top-level keys in a JSON file of the box and keeps the others."""
    theirs = json.loads(path.read_text("utf-8-sig").strip() or "{}") if path.exists() else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**theirs, **ours}, indent=2), "utf-8")
