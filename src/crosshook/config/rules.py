"""Checks the `[[rule]]` tables, and compiles them to the hooks that apply them."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any

from crosshook.config.hooks import SKIPPED, Hook, as_list
from crosshook.config.model import Config
from crosshook.config.patterns import KINDS, PATH
from crosshook.runtime import fastjson
from crosshook.runtime.builtins.tests_before_push import TIMEOUT as _NEEDS_SECONDS
from crosshook.runtime.effects.shell.parser import parse
from crosshook.runtime.effects.shell.scanner import TEXT
from crosshook.runtime.effects.unhooked import SETTING
from crosshook.runtime.engine.builtin import DEFAULT_TIMEOUT
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import POST_TOOL, PRE_TOOL, PROMPT_SUBMIT, STOP, TOOL_FAILURE
from crosshook.runtime.matching.commands import readings, split_commands
from crosshook.runtime.matching.globs import alternatives
from crosshook.runtime.rules.permissions import MAX_LENGTH, tidy_pattern
from crosshook.runtime.rules.records import ANY, group_of, keys_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule

# Each subject, and the permissions' capability whose patterns it takes. A prompt's are regular expressions.
SUBJECTS = {
    "shell": "shell",
    "read": "file_read",
    "write": "file_write",
    "fetch": "network_fetch",
    "mcp": "mcp",
    "prompt": None,
    "after_write": "file_write",
    "stop": None,
}
_OF_CALLS = ("shell", "read", "write", "fetch", "mcp")
REMEMBERING = ("needs", "seen", "changed", "unchanged")
_ONLY_WITH = {
    "on_change": ("write",),
    "content": ("write",),
    "exists": ("write", "read"),
    "rewrite": ("shell",),
    "run": ("after_write",),
    "except": tuple(subject for subject in SUBJECTS if subject != "stop"),
    "needs": (*_OF_CALLS, "stop"),
    **dict.fromkeys(REMEMBERING[1:], (*_OF_CALLS, "prompt", "stop")),
}
_EVENTS = {"prompt": PROMPT_SUBMIT, "after_write": POST_TOOL, "stop": STOP}
_AFTER_WRITE_SECONDS = 60


class _Fault(CrosshookError):
    def __init__(self, what: str, *keys: str | int) -> None:
        super().__init__(what)
        self.keys = keys


def hooks_for_rules(config: Config) -> list[Hook]:
    """One hook for all the rules that share an event, a mode and their agents."""
    shared: dict[tuple[str, str, tuple[str, ...]], list[CompiledRule]] = {}
    names = set()
    for at, table in enumerate(config.data.get("rule", ())):
        if table.get("mode") == SKIPPED:
            continue
        try:
            rule = _compiled(table, at)
            if "name" in rule and rule["name"] in names:
                raise _Fault(f'two rules are named "{rule["name"]}"; give one a name of its own', "name")
        except _Fault as fault:
            raise config.error(("rule", at, *fault.keys), str(fault)) from None
        names.add(rule.get("name"))
        agents = tuple(sorted(config.agents_at(("rule", at), table)))
        shared.setdefault((_EVENTS.get(rule["subject"], PRE_TOOL), table.get("mode", "enforce"), agents), []).append(
            rule
        )
    hooks = []
    for (event, mode, agents), rules in shared.items():
        twins = sum(other[:2] == (event, mode) for other in shared) > 1
        name = ":".join(["rules", event, *(["observed"] if mode == "observe" else []), *(agents if twins else ())])
        hooks.append(_hook(name, event, mode, agents, rules, config.data.get(SETTING)))
    enforced = (rule for (_, mode, _), rules in shared.items() if mode != "observe" for rule in rules)
    every = [(rule, agents) for (_, _, agents), rules in shared.items() for rule in rules]
    mode = (
        "enforce" if any(rule.keys() & {*REMEMBERING} or rule["action"] == "warn" for rule in enforced) else "observe"
    )
    return [*hooks, *(hook._replace(mode=mode) for hook in _memory_hook(every))]


def _memory_hook(rules: list[tuple[CompiledRule, tuple[str, ...]]]) -> list[Hook]:
    """It notes what `seen` looks for, keeps calls from changing that, and passes on a warning that had to wait."""
    remembering = [(rule, agents) for rule, agents in rules if rule.keys() & {*REMEMBERING}]
    warning = [(rule, agents) for rule, agents in rules if rule["action"] == "warn" and rule["subject"] in _OF_CALLS]
    seen = sorted({fastjson.dumps(each) for rule, _ in rules for each in rule.get("seen", ())})
    if not (served := remembering + warning):
        return []
    events = (PRE_TOOL,) * bool(remembering) + (POST_TOOL, TOOL_FAILURE) * bool(seen or warning)
    agents = tuple(sorted({each for _, agents in served for each in agents}))
    hook = Hook("rules:memory", "builtin:rules", agents, events, (), DEFAULT_TIMEOUT, "deny", listings=False)
    return [hook._replace(table={"index": {}, "seen": seen, "everywhere": True}, route=("rule", served[0][0]["at"]))]


def _hook(
    name: str, event: str, mode: str, agents: tuple[str, ...], rules: list[CompiledRule], unhooked: str | None
) -> Hook:
    index: dict[str, dict[str, list[str]]] = {}
    choices = [[keys_of(rule["subject"], pattern) for pattern in rule["patterns"]] for rule in rules]
    uses = Counter(key for of_rule in choices for keys in of_rule for key in keys)
    for rule, of_rule in zip(rules, choices, strict=True):
        text = json.dumps(rule, separators=(",", ":"))
        for key in dict.fromkeys(min(keys, key=uses.__getitem__) for keys in of_rule):  # the rarest narrows most
            index.setdefault(group_of(rule), {}).setdefault(key, []).append(text)
    # Before a call every tool is heard, since one that we have never seen may carry a command.
    tools = ("shell", "write", "edit", "mcp") if event == POST_TOOL else ()
    timeout = _AFTER_WRITE_SECONDS if event == POST_TOOL else DEFAULT_TIMEOUT
    table: dict[str, Any] = {"index": index, **({SETTING: unhooked} if unhooked else {})}
    if watching := [json.dumps(rule, separators=(",", ":")) for rule in rules if "on_change" in rule]:
        table["on_change"] = watching
    if any("needs" in rule for rule in rules):
        timeout = _NEEDS_SECONDS
    if any(rule.keys() & {"changed", "unchanged"} for rule in rules):
        table["needs_undo"] = True
    if any(rule.keys() & {*REMEMBERING} or rule["subject"] == "stop" for rule in rules):
        table["everywhere"] = True  # in a package, each rule's own `paths` then say where it holds
    hook = Hook(name, "builtin:rules", agents, (event,), tools, timeout, "deny", listings=False)
    return hook._replace(table=table, mode=mode, route=("rule", rules[0]["at"]))


def _compiled(table: dict[str, Any], at: int) -> CompiledRule:
    subject = _subject(table)
    action = _action(table, subject)
    rule: CompiledRule = {
        "at": at,
        "subject": subject,
        "patterns": [ANY] if subject == "stop" else _patterns(table, subject, subject),
        "action": action,
    }
    taken_away = [] if subject == "stop" else _patterns(table, subject, subject, negated=True)
    if exceptions := _patterns(table, "except", subject) + taken_away:
        rule["exceptions"] = exceptions
    _add_memory(rule, table)
    if "paths" in table:
        rule["paths"] = _patterns(table, "paths", "write")
    if "branch" in table:
        rule["branch"] = [each for given in as_list(table["branch"]) for each in _branches(given, action)]
    if "content" in table:
        rule["content"] = _expression(table["content"], "content")
    if action in ("rewrite", "run"):
        rule["template"] = _template(table[action], action)
    for plain in ("name", "reason", "exists", "on_change"):
        if plain in table:
            rule[plain] = table[plain]
    single = rule.get("exceptions", []) + (rule["patterns"] if action in ("rewrite", "approve") else [])
    if subject == "shell" and any(len(split_commands(pattern)) > 1 for pattern in single):
        key = "except" if any(len(split_commands(each)) > 1 for each in rule.get("exceptions", ())) else subject
        raise _Fault("this pattern must name one command; list the others beside it", key)
    return rule


def _add_memory(rule: CompiledRule, table: dict[str, Any]) -> None:
    given = [key for key in REMEMBERING if key in table]
    if given and (rule["action"] not in ("deny", "ask", "warn") or "on_change" in table):
        raise _Fault(f'"{given[0]}" goes with a plain deny, ask or warn', given[0])
    if rule["subject"] == "stop" and rule["action"] not in ("deny", "warn"):
        raise _Fault("the end of a turn can be denied or warned about", "action")
    if "needs" in table:
        statements, problem = parse(table["needs"])
        if problem or not statements:
            raise _Fault(f'"needs" cannot be read by a shell: {problem or "it is empty"}', "needs")
        rule["needs"] = table["needs"].strip()
    if "changed" in table:
        rule["changed"] = _patterns(table, "changed", "write")
    if "unchanged" in table:
        rule["unchanged"] = _patterns(table, "unchanged", "write")
    try:
        for subject, patterns in table.get("seen", {}).items():
            rule.setdefault("seen", []).append(_compiled({subject: patterns}, 0))
    except _Fault as fault:
        raise _Fault(str(fault), "seen", *fault.keys) from None


def _subject(table: dict[str, Any]) -> str:
    subjects = [key for key in table if key in SUBJECTS]
    if not subjects:
        raise _Fault(f"a rule needs one of {', '.join(SUBJECTS)}")
    if len(subjects) > 1:
        raise _Fault(f"a rule has one subject; put {subjects[1]} in a [[rule]] of its own", subjects[1])
    subject = subjects[0]
    for key, fitting in _ONLY_WITH.items():
        if key in table and subject not in fitting:
            raise _Fault(f'"{key}" goes with {" or ".join(fitting)}, not with {subject}', key)
    return subject


def _action(table: dict[str, Any], subject: str) -> str:
    if subject == "after_write" and "run" not in table:
        raise _Fault('after_write needs a command, such as run = "ruff format {files}"', subject)
    implied = next((key for key in ("rewrite", "run") if key in table), None)
    if implied and "action" in table:
        raise _Fault(f'"{implied}" is what this rule does, so it takes no action', "action")
    action: str = implied or table.get("action", "deny")
    if action == "approve" and "on_change" in table:
        raise _Fault("approve cannot go with on_change", "action")
    if action == "approve" and (subject == "prompt" or "content" in table):
        raise _Fault(f"approve cannot go with {'content' if 'content' in table else subject}", "action")
    return action


def _patterns(table: dict[str, Any], key: str, subject: str, *, negated: bool = False) -> list[str]:
    """With `negated`, the paths that close its list with a `!`. They are exceptions."""
    capability, patterns, taking_away = SUBJECTS[subject], [], False
    for index, given in enumerate(as_list(table.get(key, ()))):
        keys = (key,) if isinstance(table[key], str) else (key, index)
        is_path = KINDS.get(subject) == PATH
        try:
            if not given.strip() or len(given) > MAX_LENGTH:
                raise ValueError(f"a pattern has from 1 to {MAX_LENGTH} characters")
            if is_path and (taking_away > given.startswith("!") or (given.startswith("!") and key != subject)):
                raise ValueError('"!" stands only before the last patterns of a rule\'s subject')
            stops = key == subject and "rewrite" not in table and table.get("action") != "approve"
            if subject == "shell" and not stops and re.match(r"\s*\w+=\S*\s", given):
                raise ValueError("only a deny, an ask or a warning can name variables before a command")
            taking_away, text = is_path and given.startswith("!"), given.removeprefix("!" if is_path else "").strip()
            for choice in alternatives(text) if is_path else ():
                tidy_pattern("file_write", choice)
            tidy = tidy_pattern(capability, text) if capability else _expression(given, *keys)
        except ValueError as error:
            raise _Fault(f'in "{key}": {error}', *keys) from None
        patterns += [tidy] if taking_away == negated else []
    return patterns


def _branches(given: str, action: str) -> list[str]:
    name = given.strip().removeprefix("refs/heads/")
    if len(name.split()) != 1:
        raise _Fault('a branch\'s name is one word. Give several as a list, such as ["main", "master"]', "branch")
    return [name] if action == "approve" else readings(name)


def _expression(text: str, *keys: str | int) -> str:
    try:
        re.compile(text, re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        raise _Fault(f'"{keys[0]}" is not a regular expression: {error}', *keys) from None
    return text


def _template(text: str, key: str) -> str:
    slot, text = "{args}" if key == "rewrite" else "{files}", text.strip()
    text = re.sub(rf"""(?<!\S)(["']){re.escape(slot)}\1(?!\S)""", slot, text)  # each word is quoted already
    stray = next((each for each in re.findall(r"(?<![$\w])\{\w+\}", text) if each != slot), None)
    statements, problem = parse(text)
    if stray in ("{file}", "{path}", "{paths}", "{files}", "{arg}", "{args}", "{arguments}"):
        raise _Fault(f'"{key}" knows {slot}, not {stray}', key)
    if problem or not statements:
        raise _Fault(f'"{key}" cannot be read by a shell: {problem or "it is empty"}', key)
    if key == "rewrite" and (text.count(slot) > 1 or text.startswith(slot)):
        raise _Fault(f'"{key}" starts with a program, and has {slot} at most once', key)
    if key == "rewrite" and (len(statements) > 1 or statements[0].kind != "simple"):
        raise _Fault(f'"{key}" must be one command, since it takes the place of one', key)
    if _count_of(slot, statements) != text.count(slot):
        raise _Fault(f"{slot} must stand as a word of its own, outside quotes", key)
    return text


def _count_of(slot: str, statements: list[Any]) -> int:
    words = (word for node in statements for word in node.words)
    own = sum(
        all(part[0] == TEXT and not part[2] for part in word) and "".join(p[1] for p in word) == slot for word in words
    )
    return own + sum(_count_of(slot, node.body) for node in statements)
