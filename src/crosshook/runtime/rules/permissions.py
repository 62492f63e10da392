"""The spelling of `[permissions]`: `ACTION:CAPABILITY[:PATTERN]`."""

from __future__ import annotations

from crosshook.runtime.matching.commands import split_commands
from crosshook.runtime.rules.records import of_permission
from crosshook.runtime.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.rules.records import CompiledRule

VERBS = {"deny": "forbids", "ask": "needs a person for"}
ACTIONS = ("deny", "ask", "allow")  # strictest first
CAPABILITIES = ("shell", "file_read", "file_write", "network_fetch", "mcp")
MAX_LENGTH = 2000


class Rule(Value):
    """`pattern` is in its plainest spelling, and None for the whole capability."""

    __slots__ = ("action", "capability", "pattern")

    def __init__(self, action: str, capability: str, pattern: str | None = None) -> None:
        self.action = action
        self.capability = capability
        self.pattern = pattern

    def __str__(self) -> str:
        return ":".join(filter(None, (self.action, self.capability, self.pattern)))

    def __hash__(self) -> int:
        return hash(str(self))


def permissions_for(agent: str, table: dict[str, Any]) -> list[CompiledRule]:
    """Those that deny or ask. An agent that no group names, yet runs this hook, gets every rule."""
    groups = [table, *table.get("group", ())]
    mine = []
    for group in groups:
        named = group.get("agents", "all")
        words = " ".join([named] if isinstance(named, str) else named).lower().replace("-", "_").replace(",", " ")
        if {agent, "all"}.intersection(words.split()):
            mine.append(group)
    parsed = enumerate(parse_rule(text) for group in mine or groups for text in group.get("rules", ()))
    rules = [of_permission(at, one.action, one.capability, one.pattern) for at, one in parsed if one.action != "allow"]
    excepted = table.get("exceptions", {})  # of imported rules
    return [{**rule, "exceptions": excepted[rule["name"]]} if rule["name"] in excepted else rule for rule in rules]


def parse_rule(text: str) -> Rule:
    """Raises ValueError, naming the part at fault."""
    try:
        return _parse(text)
    except ValueError as error:
        raise ValueError(f"rule {text[:80]!r}: {error}") from None


def _parse(text: str) -> Rule:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"it is longer than the limit of {MAX_LENGTH} characters")
    if not text.isprintable() and any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise ValueError("it holds a NUL, or bytes that are not UTF-8")
    parts = [part.strip() for part in text.split(":", 2)]
    action = _choice("action", parts[0], ACTIONS)
    capability = _choice("capability", parts[1] if len(parts) > 1 else "", CAPABILITIES)
    if len(parts) < 3:
        return Rule(action, capability)
    if not parts[2]:
        raise ValueError(f"the pattern is empty; for every call write {action}:{capability}")
    pattern = tidy_pattern(capability, parts[2])
    return Rule(action, capability, pattern if pattern.strip("*") else None)


def tidy_pattern(capability: str, pattern: str) -> str:
    """Its plainest spelling. Raises ValueError."""
    return {"shell": _command, "network_fetch": _host, "mcp": _tool}.get(capability, _path)(pattern)


def _choice(what: str, given: str, choices: tuple[str, ...]) -> str:
    if given.lower() not in choices:
        fault = f"unknown {what} {given[:40]!r}" if given else f"the {what} is missing"
        raise ValueError(f"{fault}. A rule is ACTION:CAPABILITY[:PATTERN], and the {what} one of {', '.join(choices)}")
    return given.lower()


def _command(pattern: str) -> str:
    if not split_commands(pattern):
        raise ValueError("the pattern names no command")
    return pattern if any(char in pattern for char in "\"'\\\n") else " ".join(pattern.split())


def _path(pattern: str) -> str:
    """`./name` is kept only to tell the root's own file from that name at any depth."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise ValueError("a path pattern cannot hold '..'; start it at the project's root, at ~/ or at /")
    path = "/".join(parts)
    if path != path.strip():  # a rule's text loses its outer spaces, which may bare another slash
        return _path(("/" if pattern.startswith("/") else "./" if pattern.startswith("./") else "") + path.strip())
    if pattern.startswith("/"):
        return "/" + (path or "**")
    if path == "~":
        return "~/**"
    if pattern.startswith("./") or not path:
        return path if "/" in path and not path.startswith("~/") else "./" + (path or "**")
    return path


def _host(pattern: str) -> str:
    host = pattern.lower().rstrip(".")
    labels = host.removeprefix("*.").split(".")
    if pattern != "*" and not all(
        label.isascii() and label.replace("-", "a").replace("_", "a").isalnum() for label in labels
    ):
        raise ValueError(
            "the pattern must be a host in ASCII, such as example.com or *.example.com, with no scheme, port or path"
        )
    return host


def _tool(pattern: str) -> str:
    name = pattern.removesuffix("/*")
    parts = name.split("/")
    plain = all(part and all(char.isalnum() or char in "_-." for char in part) for part in parts)
    if name != "*" and (len(parts) > 2 or not plain or name.startswith("mcp__")):
        raise ValueError("the pattern must be SERVER or SERVER/TOOL, such as github/delete_repo")
    return name
