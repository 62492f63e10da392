"""One meaning for a tool call, however the agent spells it."""

from __future__ import annotations

from crosshook.runtime.codec.arguments import argument_for, patch_text, text_for
from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.effects.shell.writes import shell_changes
from crosshook.runtime.matching.spelling import absolute
from crosshook.runtime.values import Edit, FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.codec.specs import ToolSpec

    Changes = tuple[list[FileChange], "str | None"]

_MCP_ACTIONS = {"read_file": "read", "read_text_file": "read", "move_file": "rename", "delete_file": "delete"}
_INTERPRETERS = {"python": ["python3", "-c"], "node": ["node", "-e"]}
_SHELLS = {"pwsh": "powershell", "powershell": "powershell", "cmd": "cmd", "bash": "bash", "sh": "bash", "zsh": "bash"}


def command(spec: ToolSpec, arguments: Any) -> str | None:
    if spec["kind"] != "shell":
        return patch_text(spec, arguments)
    task = lookup(arguments, spec["within"]) if "within" in spec else None
    if isinstance(task, dict):
        words = task["args"] if isinstance(task.get("args"), list) else []
        return f"{task.get('command', '')} {command({'kind': 'shell'}, words)}".strip()
    value = arguments if isinstance(arguments, (str, list)) else argument_for("command", spec, arguments)
    if value and "language" in spec:
        value = [*_INTERPRETERS[spec["language"]], text_for("command", spec, arguments) or value]
    if isinstance(value, list):
        import shlex

        return shlex.join(map(str, value))
    return "" if value is None else str(value)


def shell(spec: ToolSpec, arguments: Any) -> str | None:
    """Which shell a command is for, where the tool or the call says."""
    named = arguments.get("shell") if isinstance(arguments, dict) and spec["kind"] == "shell" else None
    name = named.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe") if isinstance(named, str) else ""
    return "bash" if "language" in spec else _SHELLS.get(name) or spec.get("shell")


def _anchor(call: Call) -> str | None:
    """Where relative paths start. `folder` is known for an agent whose shell has moved on from its `cwd`."""
    found: str | None = call.known.get("folder") or call.text("cwd") or call.known.get("anchor")
    return found


def workdir(call: Call) -> str | None:
    """Where a shell call's command starts."""
    cwd = _anchor(call)
    folder = text_for("cwd", call.tool_spec(), call.arguments())
    return absolute(folder, cwd) if folder else cwd


def urls(spec: ToolSpec, arguments: Any) -> list[str]:
    if spec["kind"] != "fetch":
        value = argument_for("url", spec, arguments) if "url" in spec else None
        url = text_for("url", {}, value) if isinstance(value, dict) else value
        return [url] if isinstance(url, str) and "://" in url else []
    words = (text_for("url", spec, arguments) or "").split()
    # A fetch tool may take a prompt with the addresses somewhere in it.
    found = [word[word.index("http") :].rstrip(".,;)>\"'") for word in words if "http://" in word or "https://" in word]
    return found if spec.get("url") == "prompt" else words


def mcp_field(call: Call, name: str) -> str | None:
    spec = call.tool_spec()
    if spec["kind"] != "mcp":
        return None
    arguments = call.arguments()
    if name in spec and isinstance(arguments, dict):
        return str(arguments.get(spec.get(name)) or "") or None
    given = call.text(name)
    if given and name == "mcp_command" and isinstance(call.value("mcp_arguments"), list):
        return command({"kind": "shell"}, [given, *call.value("mcp_arguments")])
    if given or name not in ("mcp_server", "mcp_tool"):
        return given
    server, tool = call.mcp_name() or (None, call.tool)
    return server if name == "mcp_server" else tool


def changes(call: Call) -> Changes:
    cwd = _anchor(call)
    if call.tool is None:
        described = call.spec.get("file")
        holder = lookup(call.payload, described["in"]) if described and "in" in described else call.payload
        files = _file_changes(described, holder) if described else []
        return _with_content([file for file in files if file.path], cwd)
    spec, arguments = call.tool_spec(), call.arguments()
    if spec["kind"] == "shell":
        files, content = shell_changes(command(spec, arguments) or "", workdir(call), shell(spec, arguments))
        return files, text_for("command", spec, arguments) if "language" in spec else content
    patch = patch_text(spec, arguments)
    if patch is not None:
        from crosshook.runtime.effects.patch import read_patch

        files, understood = read_patch(patch, keeps_blanks=call.dialect.data.get("keeps_blanks_in_patches", False))
        files += filter(_writes, _file_changes(spec, arguments))
        files, content = _as_opened(files, call)
        return files, content if understood else patch
    if not isinstance(arguments, dict):
        return [], str(arguments) if spec["kind"] in ("write", "edit") else None
    if spec["kind"] == "mcp":
        wrapper = spec.get("arguments") or call.dialect.data.get("mcp", {}).get("arguments")
        arguments = arguments[wrapper] if isinstance(arguments.get(wrapper), dict) else arguments
        spec = {**spec, "action": _MCP_ACTIONS.get((mcp_field(call, "mcp_tool") or "").rpartition("__")[2])}
    files = _file_changes(spec, arguments)
    return _with_content(files, cwd) if spec["kind"] == "mcp" else _as_opened(files, call)


def _as_opened(given: list[FileChange], call: Call) -> Changes:
    """Each file that the agent may open. The text counts once, however many readings its path has."""
    data, cwd = call.dialect.data, _anchor(call)
    steps, starts = data.get("tidies", []), tuple(data.get("takes_literally", ()))
    files = _tidied(given, steps, cwd) if steps else given
    doubtful = [file for file in files if file.path.startswith(starts) or (file.new_path or "").startswith(starts)]
    others = [_respelt(file, lambda path: "./" * path.startswith(starts) + path) for file in doubtful]
    if data.get("may_stop_tidying"):
        for done in range(len(steps)):
            others += [file for file in _tidied(given, steps[:done], cwd) if file not in files and file not in others]
    files, content = _with_content(files, cwd)
    return files + _with_content(others, cwd)[0], content


def _tidied(files: list[FileChange], steps: list[str], cwd: str | None) -> list[FileChange]:
    from crosshook.runtime.codec.tidying import tidied

    return [_respelt(file, lambda path: tidied(path, steps, cwd) or ".") for file in files]


def _respelt(file: FileChange, spell: Callable[[str], str]) -> FileChange:
    path, new_path = file.path and spell(file.path), file.new_path and spell(file.new_path)
    return FileChange(path, file.action, new_path, file.content, file.edits)


def _writes(change: FileChange) -> bool:
    return change.content is not None


def _file_changes(spec: ToolSpec, arguments: Any) -> list[FileChange]:
    """A change whose path is empty is text on its way to a place that the call does not name."""
    kind = spec.get("kind")
    paths = argument_for("path", {**spec, "path": "source"} if spec.get("action") == "rename" else spec, arguments)
    paths = [str(path) for path in (paths if isinstance(paths, list) else [paths]) if path]
    paths = [path for path in paths if not path.startswith(("http://", "https://"))]
    action = spec.get("action") or ("read" if kind in ("read", "search") else None)
    if kind == "fetch" and not action:
        return []
    if action:
        return [FileChange(path, action, text_for("new_path", spec, arguments)) for path in paths]
    path = paths[0] if paths else ""
    content = text_for("content", spec, arguments)
    is_whole = "when" in spec and kind == "write"  # as an edit, the same tool takes the same argument
    edited = [] if is_whole else _edited_files(spec, arguments, path)
    if kind in ("mcp", "other") and not spec.keys() & {"content", "new"}:
        edited = [change for change in edited if change.path]
        if not path or content is None:
            return edited
    if content is not None or not edited:
        whole = kind != "edit"
        inserted = [] if whole or content is None else [Edit("", content)]
        edited.insert(0, FileChange(path, "write" if whole else "edit", None, content, inserted))
    return edited


def _edited_files(spec: ToolSpec, arguments: Any, path: str) -> list[FileChange]:
    listed = argument_for("edits", spec, arguments)
    if isinstance(listed, str):  # models sometimes send the list as JSON text, and agents accept it
        return [FileChange(path, "edit", None, listed)]
    by_path: dict[str, list[Edit]] = {}
    for item in (arguments, *(listed if isinstance(listed, list) else ())):
        new = text_for("new", spec, item)
        if new is None and item is not arguments:
            new = text_for("content", spec, item)
        if new is not None:
            edits = by_path.setdefault(text_for("path", spec, item) or path, [])
            edits.append(Edit(text_for("old", spec, item) or "", new))
    return [FileChange(name, "edit", None, "\n".join(e.new for e in edits), edits) for name, edits in by_path.items()]


def _with_content(files: list[FileChange], cwd: str | None) -> Changes:
    texts = [file.content for file in files if file.content is not None]
    lines = [text.removesuffix("\n") for text in texts[:-1]] + texts[-1:]
    return [file.resolved(cwd) for file in files if file.path], "\n".join(lines) if texts else None
