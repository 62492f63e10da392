"""One `[[hook]]` table, with its defaults filled in."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

from crosshook.runtime import builtins
from crosshook.runtime.codec.dialect import Dialect, agent_ids, load
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.engine.builtin import DEFAULT_TIMEOUT, Builtin
from crosshook.runtime.errors import CrosshookError, unknown
from crosshook.runtime.event import EVENTS, KINDS, PRE_TOOL
from crosshook.runtime.quoting import with_forward_slashes

ALL = "all"
SKIPPED = "\0skipped"  # the mode of a pack's table that the project skips; no file can say it
OWN_PROTOCOL = "crosshook"
MAX_TIMEOUT = 3600
_ONE_WORD = ("on_error", "mode", "protocol")
# How an agent's own config names the project's root, as in "$CLAUDE_PROJECT_DIR"/hook.sh.
_FROM_THE_ROOT = re.compile(r"^\$(\w+_PROJECT_DIR|\{\w+_PROJECT_DIR(:?-[^}]*)?\}|\(git rev-parse --show-toplevel\))/")
_BUILTIN = "builtin:"
_LEADING_COMMENTS = re.compile(r"\A(?:\s*+#.*+)++")
_NAME = re.compile(r"\w[\w.-]{0,63}")
_SCRIPT = re.compile(r".+\.(py|sh|bash|zsh|js|mjs|cjs|ts|mts|rb|pl|php|lua|ps1)", re.I)
_SHELL_SYNTAX = re.compile(r"""(?:[^'"\\;&|<>$`*?(){}~#\n]|'[^']*'|"[^"$`\\]*"|\\.)*+""")
# After one of these, a word is code, or a path from another folder or machine.
_NOT_FROM_HERE = {"-c", "-lc", "-e", "cd", "ssh", "docker", "--directory", "--cwd", "--prefix", "-C"}


class HookError(CrosshookError):
    """`key` is the one at fault, so that its line can be named."""

    def __init__(self, key: str, message: object) -> None:
        super().__init__(str(message))
        self.key = key


class Imported(NamedTuple):
    """Where an imported hook, or the rules of an imported backstop, stay."""

    owner: str
    file: str  # from the root
    heard_by: tuple[str, ...] = ()  # other agents that run that file, and honour all that this hook says
    returned: bool = False  # 0.2.0 had taken its entry, so its owner may not have loaded it again
    stands_in: bool = True  # we may run it in its owner, where that does not read the file


class Hook(NamedTuple):
    name: str
    command: str
    agents: tuple[str, ...]  # ids, and perhaps "all"
    events: tuple[str, ...]
    tools: tuple[str, ...]  # empty for every kind
    timeout: float
    on_error: str
    watch: tuple[str, ...] = ()  # files, for an agent that reports changes only to those it is told of
    listings: bool = True  # whether it wants tools that only list names
    mode: str = "enforce"  # or "observe"
    table: dict[str, Any] | None = None  # what a built-in is given in place of its table in crosshook.toml
    route: tuple[str | int, ...] = ()  # where it comes from, if that is no [[hook]] table
    protocol: str | None = None  # the agent that its script was written for
    natives: tuple[str, ...] = ()  # that agent's events which the script listens to
    matcher: str | None = None
    approve_in: tuple[str, ...] = ()  # where such a script's approvals count, if not just in its own agent
    paths: tuple[str, ...] = ()
    base: str = ""  # from the root: the folder of its pack or package
    within: str = ""  # the package that it applies to, and runs in
    final: bool = False  # its layer lets no stop be lifted
    imported: Imported | None = None
    not_in: tuple[str, ...] = ()  # those of `agents` that run it, or its twin, from their own file

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Hook:
        command = with_forward_slashes(_LEADING_COMMENTS.sub("", table["command"]).strip())
        if not any(words_of(command)[:1]):
            raise HookError("command", "a hook needs a command, such as: python3 my_handler.py")
        odd = next((c for c in command if not c.isprintable() and c not in "\t\n"), None)
        if odd:
            raise HookError("command", f"the command holds the character {odd!a}; type it again")
        builtin = _builtin_in(command)
        name = table.get("name", default_name(command))
        if not _NAME.fullmatch(name):
            raise HookError("name", f'"{name}" cannot name a hook: use up to 64 letters, digits, "_", "-" and "."')
        timeout = table.get("timeout", builtin.timeout if builtin else DEFAULT_TIMEOUT)
        if not 0 < timeout <= MAX_TIMEOUT:
            raise HookError("timeout", f"a timeout is in seconds, above 0 and at most {MAX_TIMEOUT}")
        (on_error,) = _chosen(table, "on_error", builtin.on_error if builtin else "deny", ("deny", "allow"), "on_error")
        (mode,) = _chosen(table, "mode", "enforce", ("enforce", "observe"), "mode")
        protocol = _protocol(table, builtin)
        natives = _natives(table, protocol) if protocol else ()
        events = [portable_event(protocol, native) for native in natives] if protocol else None
        return cls(
            name,
            command,
            _chosen(table, "agents", ALL, (ALL, *agent_ids()), "agent"),
            tuple(dict.fromkeys(events))
            if events
            else _chosen(table, "events", builtin.events if builtin else PRE_TOOL, EVENTS, "event"),
            _chosen(table, "tools", builtin.tools if builtin else (), KINDS, "kind of tool"),
            timeout,
            on_error,
            tuple(table.get("watch", ())),
            builtin.listings if builtin else True,
            mode,
            protocol=protocol.agent if protocol else None,
            natives=natives,
            matcher=_matcher(table),
            approve_in=_chosen(table, "approve_in", (), (ALL, *agent_ids()), "agent") if "approve_in" in table else (),
            paths=tuple(each.strip() for each in as_list(table.get("paths", ()))),
        )

    @property
    def builtin(self) -> str | None:
        """Its module in runtime/builtins."""
        return _builtin_name(self.command)

    @property
    def module(self) -> ModuleType | None:
        return self.interface.module if self.interface else None

    @property
    def interface(self) -> Builtin | None:
        return _builtin_in(self.command)

    @property
    def script(self) -> str | None:
        return script_in(self.command)

    @property
    def python_arguments(self) -> list[str] | None:
        """For a plain `python3 script.py ...`, which runs in a fork of the launcher, what follows the script."""
        words = words_of(self.command)
        plain = _SHELL_SYNTAX.fullmatch(self.command) and words[:2] == ["python3", self.script] and not self.protocol
        return words[2:] if plain and words[1].lower().endswith(".py") else None


def words_of(command: str) -> list[str]:
    with suppress(ValueError):
        return shlex.split(command)
    try:  # a quote in a comment opens nothing
        return shlex.split(re.sub(r"(?<!\S)#.*", "#", command))
    except ValueError as error:
        raise HookError("command", f"the command cannot be read by a shell: {str(error).lower()}") from None


def from_the_root(word: str) -> str:
    """A word without the variable by which an agent's own config names the project's root."""
    return _FROM_THE_ROOT.sub("", word)


def is_script(name: str) -> bool:
    return bool(_SCRIPT.fullmatch(name))


def script_in(command: str) -> str | None:
    """The word that names the handler's own file, where one plainly does."""
    words = words_of(command)
    rooted = next((word for word in words[:4] if _FROM_THE_ROOT.match(word)), "")
    if rooted and not re.search(r"[$`*?;&|<>\s]", from_the_root(rooted).replace(" ", "")):
        inner = from_the_root(rooted)
        if rooted == words[0] or _SCRIPT.fullmatch(inner):
            return inner
    no_path = r"^-|^\w+=" if _SHELL_SYNTAX.fullmatch(command) else r"^[-~]|[$`*?;&|<>=\n]"
    literal = [word for word in words if not re.search(no_path, word)]
    first = words[0] if words and words[0] in literal and words[0].startswith("./") else None
    script = next((word for word in literal if _SCRIPT.fullmatch(word)), first)
    return None if script is None or _NOT_FROM_HERE.intersection(words[: words.index(script)]) else script


def default_name(command: str) -> str:
    if _builtin_name(command):
        return command[len(_BUILTIN) :].lower()
    command = with_forward_slashes(command)
    words = words_of(command)
    main = script_in(command) or (words[words.index("-m") + 1] if "-m" in words[:-1] else words[0])
    stem = os.path.splitext(os.path.basename(main))[0]
    return re.sub(r"[^\w.-]+", "-", stem).strip("-.")[:64] or "hook"


def split_names(given: str | Iterable[str]) -> list[str]:
    return " ".join([given] if isinstance(given, str) else given).replace(",", " ").split()


def names(given: str | Iterable[str], choices: Iterable[str], what: str) -> tuple[str, ...]:
    """Checked names from a list whose items may themselves hold commas or spaces, in any letter case."""
    words = split_names(given)
    known = list(choices)
    for word in words:
        if word.lower().replace("-", "_") not in known:
            raise unknown(what, word, known)
    return tuple(dict.fromkeys(word.lower().replace("-", "_") for word in words))


def _chosen(table: dict[str, Any], key: str, default: Any, choices: Iterable[str], what: str) -> tuple[str, ...]:
    try:
        found = names(table.get(key, default), choices, what)
    except CrosshookError as error:
        raise HookError(key, error) from None
    if (not found and key != "tools") or (key in _ONE_WORD and len(found) > 1):
        raise HookError(key, f'"{key}" needs {"one" if key in _ONE_WORD else "at least one"} of: {", ".join(choices)}')
    return found


def _protocol(table: dict[str, Any], builtin: Builtin | None) -> Dialect | None:
    if "protocol" not in table:
        if "approve_in" in table:
            raise HookError("approve_in", '"approve_in" is for a hook that has a "protocol"')
        return None
    if builtin:
        raise HookError("protocol", "a built-in has no protocol")
    (chosen,) = _chosen(table, "protocol", "", (OWN_PROTOCOL, *protocols()), "protocol")
    return None if chosen == OWN_PROTOCOL else load(chosen)


def protocols() -> list[str]:
    """The agents whose own hook scripts can be run."""
    return [
        agent for agent in agent_ids() if load(agent).events and "also_reads" in load(agent).data.get("scripts", {})
    ]


def _natives(table: dict[str, Any], protocol: Dialect) -> tuple[str, ...]:
    """Its `events` may be ours or that agent's own, which can say more: Cursor has several for `pre_tool`."""
    given = table.get("events", PRE_TOOL)
    natives = []
    for word in split_names(given):
        ours = word.lower().replace("-", "_")
        known = protocol.natives(ours)[:1] if ours in EVENTS else [word] * (portable_event(protocol, word) in EVENTS)
        if not known:
            choices = [*(event for event in EVENTS if protocol.natives(event)), *protocol.events]
            raise HookError("events", unknown(f"event of {protocol.name}", word, choices))
        natives += known
    if not natives:
        raise HookError("events", '"events" needs at least one event')
    return tuple(dict.fromkeys(natives))


def _matcher(table: dict[str, Any]) -> str | None:
    matcher: str = table.get("matcher", "")
    if matcher in ("", "*"):
        return None
    try:
        re.compile(matcher)
    except (re.error, OverflowError, RecursionError) as error:
        raise HookError("matcher", f"the matcher is no regular expression: {error}") from None
    return matcher


def builtin_names() -> list[str]:
    entries = (name.removesuffix(".py") for name in os.listdir(builtins.__path__[0]))
    return sorted(name.replace("_", "-") for name in entries if not name.startswith(("_", ".")))


def _builtin_name(command: str) -> str | None:
    return command[len(_BUILTIN) :].lower().replace("-", "_") if command.lower().startswith(_BUILTIN) else None


def _builtin_in(command: str) -> Builtin | None:
    name = _builtin_name(command)
    if name is None:
        return None
    if name.replace("_", "-") not in builtin_names():
        raise HookError("command", unknown("built-in", command[len(_BUILTIN) :], builtin_names()))
    return Builtin(name)


def as_list(value: str | Iterable[str]) -> list[str]:
    """For a key that takes one string or several."""
    return [value] if isinstance(value, str) else list(value)
