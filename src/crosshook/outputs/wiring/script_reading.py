"""Reads a hook's script without running it: the events that it registers for, and what would make it useless."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from crosshook.config import Hook
from crosshook.config.handler_files import files_of
from crosshook.config.hooks import OWN_PROTOCOL, protocols
from crosshook.runtime.codec.dialect import load
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import EVENTS, POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, STOP

_BY_METHOD = {"before_execution": PRE_TOOL, "after_file_edit": POST_TOOL, "prompt_submit": PROMPT_SUBMIT, "stop": STOP}
_MAX_BYTES = 1 << 20
_SPEAKS_OURS = re.compile(r"""^\s*(from|import) crosshook\b|["']outcome\\?["']\s*:|[{,]\s*outcome\s*:""", re.M)
_FIRST_CHOICE = "claude_code"  # most agents' protocols are dialects of this one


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


def text_of(hook: Hook, root: Path) -> str:
    """Its command, its script and the modules that this imports."""
    files = [path for path in files_of(root, hook.command, hook.script) if path.is_file()]
    return "\n".join([hook.command, *(path.read_bytes()[:_MAX_BYTES].decode("utf-8", "replace") for path in files)])


def protocols_spoken(text: str) -> list[str]:
    """Those that a script shows signs of, the likeliest first. Ours, if it shows any sign of that."""
    if _SPEAKS_OURS.search(text):
        return [OWN_PROTOCOL]
    signs = {agent: load(agent).data["scripts"].get("signs", ()) for agent in protocols()}
    usual = set(signs[_FIRST_CHOICE])
    scores = {agent: sum(1 if sign in usual else 10 for sign in own if sign in text) for agent, own in signs.items()}
    return sorted(filter(scores.get, scores), key=lambda agent: (-scores[agent], agent != _FIRST_CHOICE))


def refuse_wrong_protocol(hook: Hook, root: Path, *, declared: bool) -> None:
    """Given the wrong payload, a script finds none of its fields, and so objects to nothing."""
    spoken = [] if hook.builtin else protocols_spoken(text_of(hook, root))
    what = hook.script or "this command"
    if spoken[:1] == [OWN_PROTOCOL] and hook.protocol and not re.search(r"\bcrosshook\b", text_of(hook, root)):
        raise CrosshookError(f"{what} answers in crosshook's own protocol. Leave --protocol out")
    if spoken and spoken[0] != OWN_PROTOCOL and (hook.protocol not in spoken if hook.protocol else not declared):
        otherwise = "" if hook.protocol else f" (if it does read crosshook's Event: --protocol {OWN_PROTOCOL})"
        raise CrosshookError(
            f"{what} is written for {load(spoken[0]).name}, and would not understand the call. "
            f"Add --protocol {spoken[0]}, and its matcher with --matcher{otherwise}"
        )


def needs_of(hook: Hook, root: Path) -> Iterator[str]:
    """What a hook with a protocol relies on that another agent, or this machine, cannot give."""
    text = text_of(hook, root) if hook.protocol else ""
    if hook.protocol and "transcript_path" in text:
        name = load(hook.protocol).name
        yield f'Hook "{hook.name}" reads {name}\'s transcript. In any other agent its transcript_path is empty.'
    if re.search(r"\bjq\b", text) and not shutil.which("jq"):
        yield f'Hook "{hook.name}" uses jq, which is not on PATH here. Without it, it may let every call through.'
