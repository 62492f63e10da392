"""Where a tool's arguments hold each thing, and what a tool that no dialect lists plainly is, going by them."""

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
_COMMAND_KEYS = ("command", "cmd", "commandline", "shellcommand")
_CODE_KEYS = ("code", "script", "source", "sourcecode")
_LANGUAGES = {
    "python": ("python", "python3", "py", "ipython"),
    "node": ("node", "nodejs", "javascript", "js", "typescript", "ts"),
    "": ("sh", "bash", "zsh", "shell"),
}
_SIGNS = {
    "node": ("require(", "console.log(", "const ", "=> ", " from '", ' from "'),
    "python": ("import ", "print(", "open(", "def "),
}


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


def inferred(name: str, spec: ToolSpec, arguments: Any) -> ToolSpec:
    """A shell's spec if it carries a command or code; otherwise `spec` as it is."""
    if not isinstance(arguments, dict) or patch_text(spec, arguments) is not None:
        return spec
    has_path = key_for("path", spec, arguments) is not None
    for key, value in arguments.items():
        plain = key.lower().replace("_", "").replace("-", "")
        text = " ".join(map(str, value)) if isinstance(value, list) else value
        if not isinstance(text, str) or not text.strip():
            continue
        # Beside a path, one word is an editor's verb, such as "create", and code is the text for that file.
        if plain in _COMMAND_KEYS and not (has_path and len(text.split()) == 1):
            return {**spec, "kind": "shell", "command": key}
        if plain in _CODE_KEYS and not has_path:
            language = _language(name, str(arguments.get("language") or arguments.get("lang")), text)
            if language:
                return {**spec, "kind": "shell", "command": key, "language": language}
            if language == "" or plain == "script":
                return {**spec, "kind": "shell", "command": key}
    return spec


def _language(tool: str, stated: str, code: str) -> str | None:
    """Empty for a shell's, and None when nothing says that it is code at all."""
    words = "".join(" " + char if char.isupper() else char if char.isalnum() else " " for char in tool).lower().split()
    for hints in ([stated.lower()], words):
        for language, spellings in _LANGUAGES.items():
            if any(hint in spellings for hint in hints):
                return language
    return next((language for language, signs in _SIGNS.items() if any(sign in code for sign in signs)), None)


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
