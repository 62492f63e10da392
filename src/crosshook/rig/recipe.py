"""What `adapters/<id>/recipe.py` says: how to start that agent on the scripted model, and how its tools are called."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.programs import Installing
from crosshook.rig.routes import Route, subagent
from crosshook.rig.script import INPUT_TOKENS, Request, ScriptedCall
from crosshook.runtime.errors import CrosshookError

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
    default_mode: bool = False


Message = dict[str, Any]
Dialogue = Callable[[Message | None], Message | Literal["hang up"] | None]


@dataclass(frozen=True)
class Launch:
    """The arguments that follow the executable, and what the environment needs besides the box's own.

    `dialogue` talks to an agent that takes JSON lines. It is given None, then each message that the agent prints.
    `driver` is a command that is given the executable and the arguments, for an agent that has only a window.
    """

    args: list[str]
    env: dict[str, str] = field(default_factory=dict)
    dialogue: Dialogue | None = None
    driver: tuple[str, ...] = ()


@dataclass(frozen=True)
class Interface:
    """Patterns for what the agent's screen shows. At its question, Enter must mean yes and Escape no."""

    ready: str  # It takes a prompt.
    busy: str
    asking: str  # It waits for a yes or no to a call.


@dataclass(frozen=True)
class BareHooks:
    """Hooks to put straight into an agent's config: a command line for each native event."""

    commands: dict[str, str]
    seconds: int
    watched_file: str
    settings: dict[str, Any]  # Further keys for each hook.

    def plugin(self, template: Path) -> str:
        """For an agent that loads JavaScript: its plugin, on a core that adds no safety of its own."""
        table = {native: {"command": command, "timeout": self.seconds} for native, command in self.commands.items()}
        core = Path(__file__).with_name("bare_core.js").read_text("utf-8")
        plugin = template.read_text("utf-8").replace("@NAME@", "crosshook")
        return plugin.replace("/* core */", core.replace("{ /* entries */ }", json.dumps(table)))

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
    has_a_window = False  # and no command line
    slow = False  # A run takes a quarter of a minute or more.
    try_again: str | None = None  # Words in a result at which a model would repeat its call, as the script then does.
    hooked_as: dict[str, str] = {}  # Tools that a hook knows by another name than the model does.
    patch_model: str | None = None  # Pass as `model=` to be offered the patch tool; None where there is none.
    interface: Interface | None = None  # None where the rig cannot run it at a terminal.
    asking_mode: tuple[str, ...] = ()  # Arguments for a mode that asks the person, where the default does not.
    bypass_mode: tuple[str, ...] = ()  # With `default_mode`, arguments that turn off a sandbox of its own.

    # What it takes to make each event happen.
    full_context = INPUT_TOKENS  # The usage at which it compacts.
    summary_request: str | None = None  # Words by which its request for a summary is known.
    instructions_file = "AGENTS.md"
    delegates_in_background = False
    reports_failed_commands = True  # False where a command that fails counts as a tool that worked.
    stay_shut: dict[str, Any] = {}  # Its own setting that makes a dead hook block.
    attended_events: tuple[str, ...] = ()  # Those that fire only with `attended=True`.
    unreachable_events: tuple[str, ...] = ()  # Those that it has, and no run here can bring about.

    @property
    def requirement(self) -> str:
        return f"{self.package}{'@' if self.registry == 'npm' else '=='}{self.version}"

    def installing(self, folder: Path) -> Installing:
        """What its package needs beyond a plain install into `folder`."""
        return Installing()

    @abstractmethod
    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        """Sets the agent up inside the box. Hooks that are configured there must stay as they are."""

    def prepare_terminal(self, box: AgentSandbox, options: Options) -> Launch:
        """As `prepare`, for its own interface in its default mode."""
        raise CrosshookError(f"the rig cannot run {self.package} at a terminal")

    def environment(self, box: AgentSandbox) -> dict[str, str]:
        """What the program needs however it is started, for `--version` too."""
        return {}

    @abstractmethod
    def wire_bare(self, box: AgentSandbox, hooks: BareHooks) -> None:
        """Writes the hooks as a user would by hand, replacing those of an earlier call."""

    def shown(self, output: str) -> str:
        """The part of the output that is meant for the user."""
        return output

    def delegate(self, task: str) -> ScriptedCall | None:
        """The call that starts a subagent, where a hook can hear of it."""
        return None

    def routes(self) -> list[Route]:
        """Its subagents, background commands and tools that run code."""
        return [subagent(self.delegate, self.shell)] if self.delegate("") else []

    def revealing(self, model: str) -> list[ScriptedCall]:
        """The calls that make it list the tools that it holds back."""
        return []

    def deferred_tools(self, request: Request) -> list[str]:
        """The tools that a request names without defining them."""
        lists = re.findall(r"(?i)deferred tools[^\n]*:\n((?:[\w.-]+(?:\n|$))+)", request.text)
        return [name for names in lists for name in names.split()]

    def needing_approval(self, command: str) -> ScriptedCall:
        """A command that writes, called so that the agent itself asks first."""
        return self.shell(command)

    def failing(self, word: str) -> ScriptedCall:
        """A harmless call that fails, with `word` in its arguments."""
        return self.shell(f"false {word}") if self.reports_failed_commands else self.read(word)

    @abstractmethod
    def shell(self, command: str) -> ScriptedCall: ...

    @abstractmethod
    def write(self, path: str | Path, text: str) -> ScriptedCall: ...

    @abstractmethod
    def edit(self, path: str | Path, old: str, new: str) -> ScriptedCall:
        """`old` should be whole lines, and some agents want the file read first."""

    def read(self, path: str | Path) -> ScriptedCall:
        """An agent with no tool for it reads through the shell."""
        return self.shell(f"cat {shlex.quote(str(path))}")

    def patch(self, body: str) -> ScriptedCall:
        """`body` is what stands between the Begin Patch and End Patch lines."""
        raise CrosshookError(f"{self.package} has no patch tool")

    def mcp(self, server: str, tool: str, args: dict[str, Any]) -> ScriptedCall:
        return ScriptedCall(f"mcp__{server}__{tool}", args)


def patch_envelope(body: str) -> str:
    return f"*** Begin Patch\n{body}*** End Patch\n"


def mcp_servers(options: Options, **extra: Any) -> dict[str, Any]:
    """The table of servers as most agents spell it; empty when the run has none."""
    command = options.mcp_command
    return {MCP_SERVER: {"command": command[0], "args": command[1:], **extra}} if command else {}


def merge_toml(path: Path, ours: dict[str, Any]) -> None:
    """As `merge_json`."""
    import tomlkit

    document = tomlkit.parse(path.read_text("utf-8") if path.exists() else "")
    document.update(ours)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(tomlkit.dumps(document), "utf-8")


def merge_json(path: Path, ours: dict[str, Any]) -> None:
    """Sets our top-level keys in a JSON file of the box and keeps the others."""
    theirs = json.loads(path.read_text("utf-8-sig").strip() or "{}") if path.exists() else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**theirs, **ours}, indent=2), "utf-8")
