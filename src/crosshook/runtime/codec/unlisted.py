"""What a tool that no dialect lists plainly is, going by its arguments."""

from __future__ import annotations

from crosshook.runtime.codec.arguments import key_for, patch_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.specs import ToolSpec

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
