"""Cline's tools take several things in a call, and accept each list in many shapes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def reshaped(tool: str | None, arguments: Any) -> Any:
    """One shape for each tool, which for commands and files is one that Cline accepts too."""
    if tool == "run_commands":
        commands = _commands(arguments)
        if len(commands) == 1:
            return {"commands": commands[0]}
        import shlex

        # Each has a shell of its own, so neither a `cd` nor an open quote reaches the next.
        return {"commands": "\n".join(f"sh -c {shlex.quote(command)}" for command in commands)}
    if tool == "read_files":
        return {"files": _texts(arguments, ("files", "file_paths", "paths", "path", "file_path", "filePath"))}
    if tool == "fetch_web_content":
        return {"urls": _texts(arguments, ("requests", "urls", "url"))}
    return arguments


def _commands(value: Any) -> list[str]:
    if isinstance(value, list):
        return [command for item in value for command in _commands(item)]
    if not isinstance(value, dict):
        return _listed(value, _commands)
    if "commands" not in value and isinstance(value.get("args"), list):
        import shlex

        return [shlex.join(map(str, [value.get("command"), *value["args"]]))]
    return _commands([value.get(key) for key in ("commands", "command", "cmd")])


def _texts(value: Any, keys: tuple[str, ...]) -> list[str]:
    if isinstance(value, dict):
        value = [value.get(key) for key in keys]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, keys)]
    return _listed(value, lambda inner: _texts(inner, keys))


def _listed(value: Any, read: Any) -> list[str]:
    """A list may also come as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        from crosshook.runtime import fastjson

        try:
            return list(read(fastjson.loads(value)))
        except ValueError:
            pass
    return [value] if isinstance(value, str) else []
