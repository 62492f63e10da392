"""The parts, apart from any agent's form."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

NOUNS = {"skill": "skill", "command": "command", "subagent": "subagent", "mcp": "MCP server"}
USUAL_AGENT = "claude_code"  # whose syntax a file has, unless it lies in another agent's folder


class UnsupportedError(Exception):
    """An agent cannot take a part. The text says why."""


@dataclass(frozen=True)
class SourceFile:
    data: bytes
    executable: bool = False


@dataclass(frozen=True)
class Limits:
    """What its front matter forbids a part."""

    kinds: frozenset[str] | None = None  # the only kinds of tool that it may use
    lost: tuple[str, ...] = ()  # tools that it may use, and that are of no kind
    turns: int | None = None
    others: tuple[str, ...] = ()  # keys that only their own agent can hold it to


@dataclass(frozen=True, kw_only=True)
class Part:
    """`kind` is its table in crosshook.toml. `named` holds the agents asked for by id, not by `all`."""

    kind: str
    name: str
    agents: tuple[str, ...]
    named: tuple[str, ...] = ()
    source: Path | None = None
    owner: str | None = None  # the agent in whose folder `source` lies
    found: bool = False  # as one of several, by a glob or in an agent's list of servers
    limits: Limits = Limits()
    changes: tuple[str, ...] = ()  # how every copy differs from the original

    def __str__(self) -> str:
        return f'{NOUNS[self.kind]} "{self.name}"'


@dataclass(frozen=True, kw_only=True)
class Skill(Part):
    files: dict[str, SourceFile]


@dataclass(frozen=True, kw_only=True)
class Prompt(Part):
    """A slash command or a subagent. `front_matter` holds its file's keys other than name and description."""

    description: str
    text: str
    front_matter: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Server(Part):
    """`transport` is stdio, http or sse. `argv` is empty for a remote one."""

    transport: str
    argv: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
