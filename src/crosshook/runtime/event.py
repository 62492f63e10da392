"""What a handler is told."""

from __future__ import annotations

import os

from crosshook.runtime import hints
from crosshook.runtime.values import Command, FileChange

TYPE_CHECKING = False

SESSION_START = "session_start"
SESSION_END = "session_end"
PROMPT_SUBMIT = "prompt_submit"
PRE_TOOL = "pre_tool"
POST_TOOL = "post_tool"
TOOL_FAILURE = "tool_failure"
PRE_COMPACT = "pre_compact"
STOP = "stop"
SUBAGENT_START = "subagent_start"
SUBAGENT_STOP = "subagent_stop"
INSTRUCTIONS_LOADED = "instructions_loaded"
FILE_CHANGED = "file_changed"
PERMISSION_REQUEST = "permission_request"
NOTIFICATION = "notification"
UNKNOWN = "unknown"

EVENTS = (
    SESSION_START,
    SESSION_END,
    PROMPT_SUBMIT,
    PRE_TOOL,
    POST_TOOL,
    TOOL_FAILURE,
    PRE_COMPACT,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    INSTRUCTIONS_LOADED,
    FILE_CHANGED,
    PERMISSION_REQUEST,
    NOTIFICATION,
)
GATE_EVENTS = (PRE_TOOL, PROMPT_SUBMIT)  # the only ones at which a broken hook blocks
STOP_EVENTS = (STOP, SUBAGENT_STOP)
TOOL_EVENTS = (PRE_TOOL, POST_TOOL, TOOL_FAILURE, PERMISSION_REQUEST)
KINDS = ("shell", "write", "edit", "read", "search", "fetch", "mcp", "other")
PROTOCOL_VERSION = 1
STATE_DIR = "CROSSHOOK_STATE_DIR"


class Event:
    """One thing an agent is about to do, or did. A field that does not apply is None, or an empty list.

    Fields are worked out when first read. Each handler gets its own Event, so changing one changes nothing else.
    """

    agent: str
    event: str
    native_event: str | None
    session_id: str | None
    tool_use_id: str | None
    cwd: str | None
    transcript_path: str | None
    tool: str | None
    input: hints.Any  # the agent's own arguments: a dict, but for Copilot CLI's patch tool, which takes a string
    kind: str | None
    command: str | None
    files: list[FileChange]
    paths: list[str]
    path: str | None
    content: str | None
    url: str | None
    urls: list[str]
    mcp_server: str | None
    mcp_tool: str | None
    mcp_url: str | None
    mcp_command: str | None
    output: str | None
    prompt: str | None
    message: str | None
    status: str | None
    stop_active: bool
    loop_count: int | None
    raw: dict[str, hints.Any]
    commands: list[Command]
    workdir: str | None  # where a shell call's command starts: `cwd`, unless the call names another folder
    shell: str | None  # "bash", "powershell" or "cmd", where the tool says; None for the system's own
    changes: list[FileChange] | None  # what this call, or at stop this turn, really changed; None without builtin:undo
    exit_code: int | None  # after a shell call, where the agent or its transcript says
    state_dir: str | None  # a private folder for this hook and this session; None outside the launcher

    def __init__(self, agent: str, event: str, **fields: hints.Any) -> None:
        for name in fields:
            if name not in FIELDS:
                raise TypeError(f"an Event has no field {name!r}")
        self.__dict__.update(fields, agent=agent, event=event)

    @classmethod
    def lazy(cls, agent: str, event: str, source: hints.Callable[[str], hints.Any]) -> Event:
        made = cls(agent, event)
        made.__dict__["_source"] = source
        return made

    def _field(self, name: str) -> hints.Any:
        if name not in FIELDS:
            raise AttributeError(f"an Event has no field {name!r}")
        known = self.__dict__
        if name == "state_dir":  # never kept, since the launcher shares one Event among the hooks
            from crosshook.runtime.store.memory import make

            return make(os.environ[STATE_DIR]) if STATE_DIR in os.environ else None
        if name == "paths":
            ends = [end for change in self.files for end in (change.path, change.new_path) if end]
            value: hints.Any = list(dict.fromkeys(ends or ([known["path"]] if known.get("path") else [])))
        elif name in ("path", "url"):
            value = next(iter(getattr(self, f"{name}s")), None)
        elif name == "commands":
            value = self._commands()
        elif "_source" in known:
            value = known["_source"](name)
        else:
            value = {
                "files": [],
                "urls": [known["url"]] if known.get("url") else [],
                "raw": {},
                "workdir": known.get("cwd") if known.get("kind") == "shell" else None,
                "stop_active": False,
            }.get(name)
        known[name] = value
        return value

    def _commands(self) -> list[Command]:
        if self.kind != "shell":
            return []
        from crosshook.runtime.effects.following import commands_of

        return commands_of(self.command or "", self.workdir, self.shell)

    if not TYPE_CHECKING:  # hidden, so that type checkers still catch a mistyped field
        __getattr__ = _field

    def to_dict(self) -> dict[str, hints.Any]:
        """The JSON object that a handler in any language reads."""
        fields = {name: getattr(self, name) for name in FIELDS}
        fields["commands"] = [command.to_dict() for command in self.commands]
        fields["changes"] = self.changes and [change.to_dict() for change in self.changes]
        return {"v": PROTOCOL_VERSION, **fields, "files": [change.to_dict() for change in self.files]}

    @classmethod
    def from_dict(cls, data: dict[str, hints.Any]) -> Event:
        fields = {name: data[name] for name in FIELDS if name in data}
        fields["files"] = [FileChange.from_dict(change) for change in data.get("files") or ()]
        fields["changes"] = data.get("changes") and [FileChange.from_dict(change) for change in data["changes"]]
        if "commands" in fields:
            fields["commands"] = [Command(**command) for command in data["commands"] or ()]
        return cls(**fields)

    def __repr__(self) -> str:
        return f"Event(agent={self.agent!r}, event={self.event!r}, tool={self.tool!r})"


FIELDS = tuple(Event.__annotations__)
