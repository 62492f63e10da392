"""Which events a `Hooks` script registers functions for, read from its source without running it."""

from __future__ import annotations

from pathlib import Path

from crosshook.config import Hook
from crosshook.config.handler_files import files_of
from crosshook.runtime.event import EVENTS, POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, STOP

_BY_METHOD = {"before_execution": PRE_TOOL, "after_file_edit": POST_TOOL, "prompt_submit": PROMPT_SUBMIT, "stop": STOP}


def registered_events(hook: Hook, root: Path) -> list[str]:
    """Empty for any other sort of hook. An event that is named by a variable of the script's own is not seen."""
    script = root / (hook.script or "")
    if hook.protocol or script.suffix != ".py" or not script.is_file():
        return []
    source = script.read_bytes()
    if b"Hooks" not in source and b"hooks" not in source:
        return []
    sources = [path.read_bytes() for path in files_of(root, hook.command, hook.script) if path.suffix == ".py"]
    found = _events_in(sources)
    return [event for event in EVENTS if event in found]


def _events_in(sources: list[bytes]) -> set[str]:
    import ast

    def last_name(node: ast.AST) -> str | None:
        return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None

    try:
        nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    except (SyntaxError, ValueError):
        return set()
    made = [n for n in nodes if isinstance(n, ast.Assign | ast.AnnAssign) and isinstance(n.value, ast.Call)]
    routers = {
        last_name(target)
        for node in made
        if isinstance(node.value, ast.Call) and last_name(node.value.func) == "Hooks"
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
    }
    methods = [node for node in nodes if isinstance(node, ast.Attribute) and last_name(node.value) in routers]
    found = {_BY_METHOD[method.attr] for method in methods if method.attr in _BY_METHOD}
    for call in nodes:
        if isinstance(call, ast.Call) and call.func in methods and last_name(call.func) == "on":
            for given in [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "event")]:
                found.add(str(given.value if isinstance(given, ast.Constant) else last_name(given)).lower())
    return found
