"""Where a tool's arguments hold each thing."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.specs import Role, ToolSpec

# Names that many vendors use. They are tried after a tool's own key and its dialect's `argument_names`, so that a
# renamed argument or a tool we have never seen does not hide a write.
USUAL_KEYS = {
    "command": ("command", "cmd", "script"),
    "cwd": ("workdir", "cwd", "working_directory", "working_dir", "directory"),
    "path": ("file_path", "filePath", "path", "notebook_path", "filename", "file"),
    "new_path": ("new_path", "destination"),
    "content": ("content", "contents", "file_text", "new_source", "insert_text", "code", "text"),
    "old": ("old_string", "old_str", "oldString", "oldText", "old_text"),
    "new": ("new_string", "new_str", "newString", "newText", "new_text"),
    "edits": ("edits", "files"),
    "patch": ("patch", "input", "command"),
    "url": ("url", "urls", "uri"),
}
_PATCH_START = "*** Begin Patch"


def key_for(role: Role, spec: ToolSpec, arguments: Any) -> str | None:
    """The name under which these arguments hold the command, the path, and so on."""
    if isinstance(arguments, dict):
        for key in (spec.get(role), *spec.get("other_names", {}).get(role, ()), *USUAL_KEYS[role]):
            if key and arguments.get(key) is not None:
                return str(key)
    return None


def patch_text(spec: ToolSpec, arguments: Any) -> str | None:
    if spec["kind"] not in ("edit", "other"):
        return None
    if isinstance(arguments, str) and spec["kind"] == "edit":
        return arguments
    text = text_for("patch", spec, arguments)
    return text if text and ("patch" in spec or text.lstrip().startswith(_PATCH_START)) else None


def argument_for(role: Role, spec: ToolSpec, arguments: Any) -> Any:
    key = key_for(role, spec, arguments)
    return arguments[key] if key else None


def text_for(role: Role, spec: ToolSpec, arguments: Any) -> str | None:
    value = argument_for(role, spec, arguments)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return fastjson.dumps(value)
