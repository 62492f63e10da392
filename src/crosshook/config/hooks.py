"""One `[[hook]]` table, with its defaults filled in."""

from __future__ import annotations

import importlib
import os
import re
import shlex
from collections.abc import Iterable
from types import ModuleType
from typing import Any, NamedTuple

from crosshook.errors import CrosshookError, unknown
from crosshook.runtime import builtins
from crosshook.runtime.dialect import agent_ids
from crosshook.runtime.event import EVENTS, KINDS, PRE_TOOL

ALL = "all"
DEFAULT_TIMEOUT = 10
MAX_TIMEOUT = 3600
_BUILTIN = "builtin:"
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

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Hook:
        command = table["command"].strip()
        if not any(words_of(command)[:1]) or command.startswith("#"):
            raise HookError("command", "a hook needs a command, such as: python3 my_handler.py")
        odd = next((c for c in command if not c.isprintable() and c not in "\t\n"), None)
        if odd:
            raise HookError("command", f"the command holds the character {odd!a}; type it again")
        builtin = _builtin_module(command)
        name = table.get("name", default_name(command))
        if not _NAME.fullmatch(name):
            raise HookError("name", f'"{name}" cannot name a hook: use up to 64 letters, digits, "_", "-" and "."')
        timeout = table.get("timeout", getattr(builtin, "TIMEOUT", DEFAULT_TIMEOUT))
        if not 0 < timeout <= MAX_TIMEOUT:
            raise HookError("timeout", f"a timeout is in seconds, above 0 and at most {MAX_TIMEOUT}")
        (on_error,) = _chosen(table, "on_error", getattr(builtin, "ON_ERROR", "deny"), ("deny", "allow"), "on_error")
        return cls(
            name,
            command,
            _chosen(table, "agents", ALL, (ALL, *agent_ids()), "agent"),
            _chosen(table, "events", getattr(builtin, "EVENTS", PRE_TOOL), EVENTS, "event"),
            _chosen(table, "tools", getattr(builtin, "TOOLS", ()), KINDS, "kind of tool"),
            timeout,
            on_error,
            tuple(table.get("watch", ())),
            getattr(builtin, "LISTINGS", True),
        )

    @property
    def builtin(self) -> str | None:
        """Its module in runtime/builtins."""
        return _builtin_name(self.command)

    @property
    def module(self) -> ModuleType | None:
        return _builtin_module(self.command)

    @property
    def script(self) -> str | None:
        return script_in(self.command)

    @property
    def python_arguments(self) -> list[str] | None:
        """For a plain `python3 script.py ...`, which runs in the launcher's process, what follows the script."""
        words = words_of(self.command)
        plain = _SHELL_SYNTAX.fullmatch(self.command) and words[:2] == ["python3", self.script]
        return words[2:] if plain and words[1].lower().endswith(".py") else None


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise HookError("command", f"the command cannot be read by a shell: {str(error).lower()}") from None


def script_in(command: str) -> str | None:
    """The word that names the handler's own file, where one plainly does."""
    words = words_of(command)
    no_path = r"^-|^\w+=" if _SHELL_SYNTAX.fullmatch(command) else r"^[-~]|[$`*?;&|<>=\n]"
    literal = [word for word in words if not re.search(no_path, word)]
    first = words[0] if words and words[0] in literal and words[0].startswith("./") else None
    script = next((word for word in literal if _SCRIPT.fullmatch(word)), first)
    return None if script is None or _NOT_FROM_HERE.intersection(words[: words.index(script)]) else script


def default_name(command: str) -> str:
    if _builtin_name(command):
        return command[len(_BUILTIN) :].lower()
    words = words_of(command)
    main = script_in(command) or (words[words.index("-m") + 1] if "-m" in words[:-1] else words[0])
    stem = os.path.splitext(os.path.basename(main))[0]
    return re.sub(r"[^\w.-]+", "-", stem).strip("-.")[:64] or "hook"


def names(given: str | Iterable[str], choices: Iterable[str], what: str) -> tuple[str, ...]:
    """Checked names from a list whose items may themselves hold commas or spaces, in any letter case."""
    words = " ".join([given] if isinstance(given, str) else given).replace(",", " ").split()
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
    if (not found and key != "tools") or (key == "on_error" and len(found) > 1):
        raise HookError(key, f'"{key}" needs {"one" if key == "on_error" else "at least one"} of: {", ".join(choices)}')
    return found


def builtin_names() -> list[str]:
    entries = (name.removesuffix(".py") for name in os.listdir(builtins.__path__[0]))
    return sorted(name.replace("_", "-") for name in entries if not name.startswith(("_", ".")))


def _builtin_name(command: str) -> str | None:
    return command[len(_BUILTIN) :].lower().replace("-", "_") if command.lower().startswith(_BUILTIN) else None


def _builtin_module(command: str) -> ModuleType | None:
    name = _builtin_name(command)
    if name is None:
        return None
    if name.replace("_", "-") not in builtin_names():
        raise HookError("command", unknown("built-in", command[len(_BUILTIN) :], builtin_names()))
    return importlib.import_module(f"{builtins.__name__}.{name}")
