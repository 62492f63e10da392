"""`approve` spares the user a prompt, so it vouches only for a call of which it covers every part, just as spelt."""

from __future__ import annotations

from crosshook.runtime.builtins.rules.plain_lines import is_plain
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects import programs
from crosshook.runtime.effects.call_effects import Effects, mentions_sandbox
from crosshook.runtime.effects.programs import acting_options
from crosshook.runtime.effects.programs.small_programs import deeds
from crosshook.runtime.effects.searching import Search
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.matching.commands import is_line, split_commands
from crosshook.runtime.matching.globs import alternatives
from crosshook.runtime.matching.remote import host_matches, is_tool
from crosshook.runtime.matching.spelling import is_within, real
from crosshook.runtime.rules.evaluating import command_meets, file_meets, holds, words_of
from crosshook.runtime.rules.records import RuleSet, ruling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule

_HARMLESS_ACCESSES = ("read", "fetch")


def approval(rules: RuleSet, effects: Effects) -> Decision | None:
    event, base = effects.event, rules.base
    approving = rules.under("approve")

    def of(subject: str) -> list[CompiledRule]:
        return [rule for rule in approving if rule["subject"] == subject]

    if event.kind == "shell":
        covers = _commands(of("shell"), base, effects)
    elif event.kind == "mcp":
        covers = [next((r for r in of("mcp") if _is_its_tool(r, effects) and holds(r, base, effects)), None)]
    elif event.kind in ("read", "search", "write", "edit", "fetch"):
        covers = [_file(of("write"), path, base, effects) for path in effects.written()]
        covers += [_file(of("read"), path, base, effects) for path in effects.read()]
        for url in effects.fetched():
            covers.append(next((r for r in of("fetch") if _is_its_host(r, url) and holds(r, base, effects)), None))
    else:
        return None
    found = [rule for rule in covers if rule]
    if not found or len(found) < len(covers):
        return None
    return ruling(found, "vouch", found[0].get("reason", "This call is approved."))


def _is_its_tool(rule: CompiledRule, effects: Effects) -> bool:
    names = effects.event.mcp_server, effects.event.mcp_tool
    return any(each == "*" or is_tool(each, *names) for each in rule["patterns"]) and not any(
        is_tool(each, *names) for each in rule.get("exceptions", ())
    )


def _is_its_host(rule: CompiledRule, url: str) -> bool:
    return any(each == "*" or host_matches(each, url, surely=True) for each in rule["patterns"]) and not any(
        host_matches(each, url) for each in rule.get("exceptions", ())
    )


def _file(rules: list[CompiledRule], path: str, base: str, effects: Effects) -> CompiledRule | None:
    """Judged by where its links lead. Only a pattern that starts at `/` or `~` reaches outside the project."""
    path = real(path)
    inside = is_within(path, real(base))
    for rule in rules:
        patterns = [each for pattern in rule["patterns"] for each in alternatives(pattern)]
        reaching: CompiledRule = {**rule, "patterns": [p for p in patterns if inside or p.startswith(("/", "~"))]}
        if file_meets(reaching, path, base, effects):
            return rule
    return None


def _commands(rules: list[CompiledRule], base: str, effects: Effects) -> list[CompiledRule | None]:
    event = effects.event
    if effects.problem or any(each.windows for each in effects.commands) or mentions_sandbox(event):
        return []
    if not is_plain(event.command or "") or any(file.path != "/dev/null" for file in effects.redirections):
        return []
    if any(walk.skips_numbers for walk in effects.walks):
        return []
    covers: dict[SimpleCommand, tuple[CompiledRule, list[str]]] = {}
    for command in effects.commands:
        argv = words_of(command)
        if command.guessed or not all(map(is_known, command.argv)):  # as in a script that a wrapper is given
            return []
        found = [
            (rule, words)
            for rule in rules
            for words in (split_commands(pattern)[0] for pattern in rule["patterns"])
            if _is_bare(words, command, effects) and command_meets(rule, argv) and holds(rule, base, effects, command)
        ]
        outer = covers.get(command.parent) if command.parent else None
        if outer and command.argv[0] in outer[1][1:]:  # the pattern spells it out, as `uv run pytest *` does
            found = [outer] if _does_only_what_is_spelt(outer[1], command, effects) else []
        elif command.parent or command.env:
            found = []
        if not found:
            return []
        covers[command] = found[0]
    return [rule for rule, _ in covers.values()]


def _is_bare(words: list[str], command: SimpleCommand, effects: Effects) -> bool:
    argv = words_of(command)
    if argv[:2] == ["git", "--no-pager"] and "--no-pager" not in words:
        del argv[1]
    if not is_line(words, argv) or argv[0].count("/") != words[0].count("/") or " " in argv[0]:
        return False
    modules = (each for each in effects.run if each.parent is command and each not in effects.commands)
    return all(_does_only_what_is_spelt(words, each, effects) for each in (command, *modules))


def _does_only_what_is_spelt(words: list[str], command: SimpleCommand, effects: Effects) -> bool:
    """`git diff *` is about looking: a `*` never stands for an option that writes a file or runs a program."""
    if not any("*" in word for word in words):
        return True
    acts = acting_options.acting(command)
    if not acts <= acting_options.flags_of(command.name, words[1:]) or _may_give_options(command):
        return False
    if any(action != "read" for action, _ in deeds(command)):
        return False
    is_interpreter = programs.program(command.name) in programs.INTERPRETERS and words[1:] == ["*"]
    changes = (access for access in effects.accesses if access.action not in _HARMLESS_ACCESSES)
    looks = is_interpreter or (command.name in programs.READERS and not acts)
    return not (looks and any(each.command and each.command.argv == command.argv for each in changes))


def _may_give_options(command: SimpleCommand) -> bool:
    """Through a glob, which a file with a name such as `--output=x` would fit."""
    globs = [arg.partition("/")[0] for arg in command.args if arg[:1] in tuple("*?[")]
    found = (path for each in globs for path in Search(command.path(each)).found)
    return any(path.rpartition("/")[2].startswith("-") for path in found)
