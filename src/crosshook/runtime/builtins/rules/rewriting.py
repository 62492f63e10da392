"""`rewrite` changes one command where it stands, and leaves every other byte of the line alone."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import is_known, shown
from crosshook.runtime.matching.commands import command_matches, is_line, split_commands, subcommand_starts
from crosshook.runtime.rules.evaluating import command_meets, holds, words_of
from crosshook.runtime.rules.records import ruling, shell_keys
from crosshook.runtime.secrets.in_text import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.decision import Decision
    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.rules.records import CompiledRule, RuleSet

    Splice = tuple[int, int, str]  # start, end and the new text

ARGUMENTS = "{args}"


def rewritten(rules: RuleSet, effects: Effects) -> Decision | None:
    """A transform; or a deny that gives the command to use, where the match is not spelt out or not sure."""
    text = effects.event.command or ""
    used: list[CompiledRule] = []
    splices: set[Splice] = set()
    for command in dict.fromkeys(command for _, command in effects.command_lines()):
        argv = [command.name, *words_of(command)[1:]] if command.windows else words_of(command)
        for rule in () if command.remote or command.is_function else rules.under("rewrite", shell_keys(argv)):
            if (
                command_meets(rule, argv)
                and not _is_rewritten(rule, command)
                and holds(rule, rules.base, effects, command)
            ):
                count = _words_replaced(rule, argv)
                is_another_copy = (
                    "/" in argv[0] and not argv[0].startswith("/usr/") and "/" not in _leading_words(rule, argv)[0]
                )
                is_sure = (
                    effects.is_spelt_out(command)
                    and not is_another_copy
                    and _is_sure(rule, command, rules.base, effects)
                )
                found = _splices(rule["template"], count, command, text) if is_sure else None
                if found is None:
                    return ruling([rule], "deny", _reason(rule, _suggestion(rule, argv, command)))
                used.append(rule)
                splices.update(found)
                break
    if not used:
        return None
    new, position = "", 0
    for start, end, words in sorted(splices):
        if start >= position:  # otherwise it lies in text that has been replaced
            new, position = new + text[position:start] + words, end
    new += text[position:]
    return ruling(used, "transform", _reason(used[0], new), new)


def _is_sure(rule: CompiledRule, command: SimpleCommand, base: str, effects: Effects) -> bool:
    """The same words may run many times, in a loop or a function, and what takes their place would run each time."""
    known = ("sure to rewrite", rule["at"], tuple(command.spans[:1]))
    if known not in effects.memo:
        forms = [each for each in effects.walks[0].commands if each.spans[:1] == command.spans[:1]]
        effects.memo[known] = any(not each.guessed for each in forms) and all(
            command_meets(rule, words_of(each)) and holds(rule, base, effects, each, surely=True) for each in forms
        )
    return bool(effects.memo[known])


def _reason(rule: CompiledRule, command: str) -> str:
    return " ".join(filter(None, [rule.get("reason"), f"The command to use here is `{redact(command)}`."]))


def _is_rewritten(rule: CompiledRule, command: SimpleCommand | None) -> bool:
    """As `pytest` is in `uv run pytest`, for a rule that makes the one of the other."""
    for words in split_commands(rule["template"].replace(ARGUMENTS, "*")):
        each = command
        while each:
            if is_line(words, words_of(each)):
                return True
            each = each.parent
    return False


def _leading_words(rule: CompiledRule, argv: list[str]) -> list[str]:
    """Those of the matching pattern that come before its first `*`. What follows them is `{args}`."""
    words = next(each for each in (split_commands(p)[0] for p in rule["patterns"]) if command_matches(each, argv))
    return words[: next((index for index, word in enumerate(words) if index and "*" in word), len(words))]


def _words_replaced(rule: CompiledRule, argv: list[str]) -> int | None:
    """None when options stand before the subcommand: nothing says where the new command wants them."""
    leading = _leading_words(rule, argv)
    return len(leading) if argv[1 : len(leading)] == leading[1:] else None


def _splices(template: str, count: int | None, command: SimpleCommand, text: str) -> list[Splice] | None:
    spans = command.spans
    if count is None or not spans or len(set(spans[: count + 1])) < len(spans[: count + 1]):
        return None
    before, keeps, after = template.partition(ARGUMENTS)
    replaced = spans[:count] if keeps else spans
    if any(mark in text[start:end] for start, end in replaced for mark in "$`{"):
        return None  # a word that goes came from a variable
    if any(text[end:start].strip(" \t\\\r\n") for (_, end), (start, _) in zip(replaced, replaced[1:])):
        return None  # a redirection stands among the words that go
    if command.parent and command.parent.spans[-len(spans) - 1 :][:1] == spans[:1]:
        return None  # one word gives both the wrapper and the command
    head = (replaced[0][0], replaced[-1][1], before.rstrip())
    return [head, (spans[-1][1], spans[-1][1], after)] if after else [head]


def _suggestion(rule: CompiledRule, argv: list[str], command: SimpleCommand) -> str:
    """A variable stays one, and what `xargs` would add is left for it to add."""
    import shlex

    leading = _leading_words(rule, argv)[1:]
    start = next((at for at in subcommand_starts(argv) if argv[at : at + len(leading)] == leading), 1)
    words = command.argv[1:start] + command.argv[start + len(leading) :]
    spelt = (shlex.quote(word) if is_known(word) else f'"{shown(word)}"' for word in words if shown(word) != "{}")
    return rule["template"].replace(ARGUMENTS, " ".join(spelt)).strip()
