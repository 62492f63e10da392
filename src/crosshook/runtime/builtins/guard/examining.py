"""Shows each command and each access of a call to the rules that asked for it."""

from __future__ import annotations

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.rule import GuardRule
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.call_effects import mentions_sandbox
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.effects.unhooked import opened_route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.builtins.guard.rule import Setting
    from crosshook.runtime.effects.shell.model import SimpleCommand


def apply_rules(judge: Judge) -> Judge:
    """The judge comes back with its objections."""
    effects = judge.effects
    if effects.event.event == "pre_tool":
        _apply_custom_rules(judge)
        entered = set()
        for judge.walk, name, subject in effects.steps:
            if judge.walk not in entered:
                entered.add(judge.walk)
                judge.commands += judge.walk.commands
            if isinstance(subject, Access):
                _note(subject, judge)
            elif name and len(subject.argv) > 1 and judge.is_agent(name):
                _apply("@agent", subject, judge)
            _apply(name, subject, judge)
    judge.walk = effects.walk
    for access in _of_the_whole_call(judge):
        _apply("@" + access.action, access, judge)
    return judge


def _apply_custom_rules(judge: Judge) -> None:
    if not judge.settings.custom:
        return
    from crosshook.runtime.rules.evaluating import run
    from crosshook.runtime.rules.records import RuleSet, of_custom

    tables = judge.settings.custom
    for rule, _, command in run(RuleSet(judge.root, map(of_custom, range(len(tables)), tables)), judge.effects):
        custom = tables[rule["at"]]
        harm = f"is against this team's rules: {custom.get('reason', custom['name']).rstrip('.')}"
        instead = custom.get("instead", "ask the user").rstrip(".")
        own = GuardRule("custom." + custom["name"], harm, instead, rule["action"])
        judge.report(own, str(command), command, ["custom", rule["at"]])


def _note(access: Access, judge: Judge) -> None:
    if access.action == "made":
        judge.made_from.update([access.target])
    elif access.action == "connect":
        judge.databases = access.target
    elif judge.settings.live_git and access.action in ("overwrite", "edit"):
        stream = judge.walk.written.get(access.target)
        if stream.exact if stream else access.command is None:
            judge.spelt_out.append(access.target)


def _of_the_whole_call(judge: Judge) -> Iterator[Access]:
    event, scans = judge.effects.event, judge.settings.scan_secrets
    if event.event == "prompt_submit" and event.prompt:
        from crosshook.runtime.effects.tool_calls import mentions

        yield from mentions(event.prompt, judge.cwd)
        yield from [Access("prompt", event.prompt, None, "the prompt")] if scans else []
    if event.event != "pre_tool":
        return
    if not judge.settings.allows_unhooked and (route := opened_route(event, judge.commands)):
        yield Access("unhooked", route, None, route)
    spoken = dialect.find(event.agent)
    key = spoken.tools.get(event.tool or "", {}).get("discards") if spoken else None
    if key and isinstance(event.input, dict) and event.input.get(key) in (True, "true"):
        yield Access("discard", key, None, f"{event.tool} {key}")
    if mentions_sandbox(event):
        yield Access("call", event, None, "a request to run outside the sandbox")
    if event.kind == "search":
        yield Access("search", event, None, event.tool or "the search")
    elif judge.effects.written():
        yield Access("content", event, None)
    if scans and event.content:
        yield Access("text", event.content, None, f"the text for {event.path or 'a file'}")


def _apply(trigger: str, subject: SimpleCommand | Access, judge: Judge) -> None:
    command = subject.command if isinstance(subject, Access) else subject
    for family in families.triggered_by(trigger) if trigger else ():
        for rule, test in family.tests.get(trigger, ()):
            wanted = not judge.has_heard_enough(rule) or _setting(rule, subject, judge) == "secret_paths"
            if wanted and (found := test(subject, judge)):
                words = found if isinstance(found, str) else str(getattr(subject, "as_written", subject))
                judge.report(rule, words, command, _setting(rule, subject, judge))


def _setting(rule: GuardRule, subject: SimpleCommand | Access, judge: Judge) -> Setting:
    if rule.name in ("secret-read.file", "secret-send.file") and judge.settings.path_lists["secret_paths"]:
        from crosshook.runtime.builtins.guard.secret_files import is_listed

        return "secret_paths" if is_listed(getattr(subject, "target", ""), judge) else None
    return {
        "project-files.protected-path": "protected_paths",
        "secret-read.ignored": "ignore_files",
        "secret-read.ignored-search": "ignore_files",
        "secret-read.listed-search": "secret_paths",
    }.get(rule.name)
