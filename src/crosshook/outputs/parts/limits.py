"""What a part's front matter forbids it, read from one agent's keys and put into another's."""

from collections.abc import Mapping
from typing import Any

from crosshook.adapters.registry import agent
from crosshook.editing.front_matter import words_in
from crosshook.outputs.parts.files import form_of
from crosshook.outputs.parts.model import Limits, UnsupportedError

KINDS = ("shell", "write", "edit", "read", "search", "fetch")
_DENY_LISTS = ("disallowedTools", "disallowed-tools")
_TURNS = ("maxTurns", "max_turns", "steps", "maxSteps")
TRANSLATED_KEYS = ("tools", *_DENY_LISTS, *_TURNS)
# Keys that take power away and have no like in other agents, with the values that take none.
_OTHERS: dict[str, tuple[Any, ...]] = {
    "hooks": (),
    "isolation": (),
    "permission": (),
    "readonly": (False,),
    "disable": (False,),
    "permissionMode": ("default", "acceptEdits", "bypassPermissions", "auto"),
    "approvalMode": ("default", "auto-edit", "yolo"),
    "sandbox_mode": ("danger-full-access",),
    "disable-model-invocation": (False, "false"),
}


def limits_in(front: Mapping[str, Any], kind: str, owner: str) -> Limits:
    """`owner` is the agent that the front matter was written for."""
    others = [key for key, harmless in _OTHERS.items() if front.get(key) and front[key] not in harmless]
    if kind == "command":  # elsewhere only a person starts one
        others = [key for key in others if key != "disable-model-invocation"]
    keys = [key for key in ("tools", *_DENY_LISTS) if front.get(key) not in (None, "", "*", ["*"], "all", "All tools")]
    if kind != "subagent" or any(isinstance(front[key], dict) for key in keys):
        return Limits(others=(*others, *keys))
    turns = next((front[key] for key in _TURNS if type(front.get(key)) is int), None)
    if not keys:
        return Limits(turns=turns, others=tuple(others))
    allowed = {name: _kinds_of(name, owner) for name in words_in(front["tools"])} if "tools" in keys else None
    denied = [name.partition("(")[0] for key in _DENY_LISTS for name in words_in(front.get(key))]
    kinds = set(KINDS) if allowed is None else set().union(*allowed.values())
    kinds -= set().union(*(_kinds_of(name, owner) for name in denied))
    lost = ["MCP and other tools"] if allowed is None else [name for name, found in allowed.items() if not found]
    return Limits(frozenset(kinds), tuple(lost), turns, tuple(others))


def _kinds_of(tool: str, owner: str) -> set[str]:
    """None for a tool with a pattern, such as Bash(git *): the whole tool would be more than was given."""
    listed = {kind for kind, names in form_of(agent(owner), "subagent").get("tools", {}).items() if tool in names}
    spec = agent(owner).dialect.tools.get(tool)
    return listed or ({spec["kind"]} & set(KINDS) if spec else set())


def refuse_unheld(limits: Limits, form: Mapping[str, Any]) -> None:
    if key := next((key for key in limits.others if key not in form.get("honours", ())), None):
        raise UnsupportedError(f'"{key}" in the front matter has no translation, and it would run without that limit')


def limit_keys(limits: Limits, form: Mapping[str, Any], changes: list[str]) -> dict[str, Any]:
    """The front matter that is at least as strict. Raises UnsupportedError."""
    refuse_unheld(limits, form)
    keys: dict[str, Any] = {}
    if limits.turns is not None and "turns_key" in form:
        keys[form["turns_key"]] = limits.turns
    elif limits.turns is not None:
        changes.append("the limit on turns is the agent's own")
    if limits.kinds is None:
        return keys
    if "tools" not in form:
        raise UnsupportedError('"tools" in the front matter has no translation, and it would run without that limit')
    given = list(dict.fromkeys(name for kind in KINDS if kind in limits.kinds for name in form["tools"].get(kind, ())))
    if not given:
        raise UnsupportedError('none of its "tools" has a like there, and an empty list may mean every tool')
    if limits.lost:
        changes.append(f"it goes without {', '.join(limits.lost)}")
    if "denies" not in form:
        return {**keys, "tools": given}
    # There an allow would outrank the project's own rules, so the rest is denied instead.
    every = [*(name for names in form["tools"].values() for name in names), *form["denies"]]
    return {**keys, "permission": {name: "deny" for name in every if name not in given}}
