"""The rules that deny, ask or warn. They hold by every route that `effects` knows."""

from __future__ import annotations

from crosshook.runtime.builtins.rules.conditions import file_meets, holds
from crosshook.runtime.builtins.rules.index import host_keys, path_keys, shell_keys
from crosshook.runtime.matching.commands import command_matches, split_commands, text_matches
from crosshook.runtime.matching.spelling import anchored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.builtins.rules.index import CompiledRule, RuleIndex
    from crosshook.runtime.decision import Decision
    from crosshook.runtime.effects.account import Effects

    Breaches = Iterator[tuple[CompiledRule, str]]  # each rule that the call meets, and the words for what meets it

_VERDICTS = {"deny": "is not allowed", "ask": "needs the user's consent", "warn": "is discouraged"}
_ADVICE = {"deny": " Do not work round this; ask the user if it is needed."}
_MAX_REASONS = 3


def stops(rules: RuleIndex, effects: Effects) -> list[Decision]:
    breaches: dict[int, tuple[CompiledRule, str]] = {}
    for subject, find in (("shell", _run), ("write", _written), ("read", _read), ("fetch", _fetched)):
        for rule, what in find(rules, effects) if rules.has(subject) else ():
            breaches.setdefault(rule["at"], (rule, what))
    breaches.update({rule["at"]: (rule, what) for rule, what in (*_called(rules, effects), *_said(rules, effects))})
    ranked = sorted(breaches.values(), key=lambda breach: list(_VERDICTS).index(breach[0]["action"]))
    return [rules.decision([rule], rule["action"], _reason(rule, what)) for rule, what in ranked[:_MAX_REASONS]]


def _reason(rule: CompiledRule, what: str) -> str:
    from crosshook.runtime.matching.secrets import excerpt

    what = excerpt(what)
    where = f" on the branch {' or '.join(rule['branch'])}" if "branch" in rule else " here"
    advice = "" if rule["subject"] == "prompt" else _ADVICE.get(rule["action"], "")
    return f"{what} {_VERDICTS[rule['action']]}{where}." + (f" {rule['reason']}" if "reason" in rule else advice)


def _run(rules: RuleIndex, effects: Effects) -> Breaches:
    lines = effects.command_lines()
    for rule in rules.under("shell", [key for argv, _ in lines for key in shell_keys(argv)]) if lines else ():
        excepted = [split_commands(pattern)[0] for pattern in rule.get("exceptions", ())]
        open_lines = [line for line in lines if not any(command_matches(words, line[0]) for words in excepted)]
        for pattern in rule["patterns"]:
            rest = iter(open_lines)
            met = [
                next(
                    (c for argv, c in rest if command_matches(words, argv) and holds(rule, rules.base, effects, c)),
                    None,
                )
                for words in split_commands(pattern)
            ]
            if all(met):
                yield rule, "Running " + " then ".join(f"`{command}`" for command in met)
            elif open_lines and text_matches(pattern, effects.text) and holds(rule, rules.base, effects):
                yield rule, f"Running `{effects.text}`"


def _files(group: str, paths: list[str], rules: RuleIndex, effects: Effects) -> Iterator[tuple[CompiledRule, str]]:
    if not paths:
        return
    from crosshook.runtime.matching.paths import PathMatcher

    for path in paths:
        matcher = PathMatcher(path)
        for rule in rules.under(group, path_keys(matcher.names)):
            if file_meets(rule, path, matcher, rules.base) and holds(rule, rules.base, effects, path=path):
                yield rule, path


def _shown(path: str, rules: RuleIndex) -> str:
    return path.removeprefix(rules.base + "/")


def _read(rules: RuleIndex, effects: Effects) -> Breaches:
    for rule, path in _files("read", effects.read(), rules, effects):
        yield rule, f"Reading {_shown(path, rules)}"


def _written(rules: RuleIndex, effects: Effects) -> Breaches:
    def patterns() -> set[str]:
        return {each for rule in rules.under("write") if "content" not in rule for each in rule["patterns"]}

    for rule, path in _files("write", effects.written() + effects.taken_along(patterns, rules.base), rules, effects):
        if "content" not in rule:
            yield rule, f"Changing {'the existing ' * rule.get('exists', False)}{_shown(path, rules)}"
        elif found := _added(rule["content"], path, effects):
            yield rule, f"Writing {found} to {_shown(path, rules)}"


def _added(expression: str, path: str, effects: Effects) -> str | None:
    """An edit that only carries a match along, in the text around its change, adds none."""
    from crosshook.runtime.builtins.rules.expressions import new_match

    event = effects.event
    changes = [each for each in event.files if anchored(each.new_path or each.path, effects.cwd) == path]
    texts = [(edit.old, edit.new) for change in changes for edit in change.edits]
    texts += [("", change.content or "") for change in changes if not change.edits]
    if not changes and event.kind == "shell":  # a glob or a one-liner names the file
        in_code = any(access.target == path and access.words for access in effects.accesses)
        texts = [("", (event.command if in_code else event.content) or "")]
    return next(filter(None, (new_match(expression, new, old, effects.memo) for old, new in texts if new)), None)


def _fetched(rules: RuleIndex, effects: Effects) -> Breaches:
    for url in effects.fetched():
        from crosshook.runtime.matching.hosts import host_matches, hosts_of

        for rule in rules.under("fetch", host_keys(hosts_of(url))):
            named = any(pattern == "*" or host_matches(pattern, url) for pattern in rule["patterns"])
            excepted = any(host_matches(pattern, url, surely=True) for pattern in rule.get("exceptions", ()))
            if named and not excepted and holds(rule, rules.base, effects):
                yield rule, f"Fetching {url or 'from the web'}"


def _called(rules: RuleIndex, effects: Effects) -> Breaches:
    event = effects.event
    for rule in rules.under("mcp") if event.kind == "mcp" else ():
        from crosshook.runtime.matching.mcp import is_tool, tool_matches

        named = any(each == "*" or tool_matches(each, event.mcp_server, event.mcp_tool) for each in rule["patterns"])
        excepted = any(is_tool(each, event.mcp_server, event.mcp_tool) for each in rule.get("exceptions", ()))
        if named and not excepted and holds(rule, rules.base, effects):
            yield rule, f"Calling {event.tool}"


def _said(rules: RuleIndex, effects: Effects) -> Breaches:
    text = effects.event.prompt if rules.has("prompt") else None
    for rule in rules.under("prompt") if text else ():
        from crosshook.runtime.builtins.rules.expressions import is_found, new_match

        found = next(filter(None, (new_match(each, text or "", "", effects.memo) for each in rule["patterns"])), None)
        excepted = found and any(is_found(each, text or "", effects.memo) for each in rule.get("exceptions", ()))
        if found and not excepted and holds(rule, rules.base, effects):
            yield rule, f"A prompt with {found}"
