"""Matches subcommands, for tools whose destructive commands are best written as a table."""

from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import names

_REHEARSALS = names("--dry-run --dryrun --preview-only --what-if --generate-cli-skeleton -help -h --tasks")
_TEXT_OPTIONS = (
    "-message",
    "-name",
    "-id",
    "-identifier",
    "-title",
    "-body",
    "-search",
    "-query",
    "-tag",
)  # how they end


def is_rehearsal(command: SimpleCommand) -> bool:
    args = command.args
    if "help" in (*args[:1], *args[-1:]):
        return True
    for index, arg in enumerate(args):
        flag, _, value = arg.partition("=")
        if flag in _REHEARSALS and value not in ("false", "none") and (flag != "-h" or index == len(args) - 1):
            return True
    return False


def says(command: SimpleCommand, phrases: str) -> bool:
    """Whether the command says one of the comma-separated phrases, in earnest.

    A phrase's words must follow each other among the operands, and its flags occur anywhere. `a|b` is either, `*` is
    any word, `a*` is any that starts so, and `^` ties the phrase to the first operand.
    """
    args = command.args
    takes_text = (False, *(arg.startswith("--") and arg.endswith(_TEXT_OPTIONS) and "=" not in arg for arg in args))
    words = [arg for arg, is_text in zip(args, takes_text) if not arg.startswith("-") and not is_text]
    flags = {arg.removesuffix("=true") for arg in args if arg.startswith("-")}
    flags |= {"-" + letter for flag in flags if len(flag) <= 4 and flag[1:2] != "-" for letter in flag[1:]}
    return any(_said(phrase, words, flags) for phrase in phrases.split(", ")) and not is_rehearsal(command)


def _said(phrase: str, words: list[str], flags: set[str]) -> bool:
    parts = [part.split("|") for part in phrase.lstrip("^").split()]
    if any(part[0].startswith("-") and flags.isdisjoint(part) for part in parts):
        return False
    wanted = [part for part in parts if not part[0].startswith("-")]
    starts = range(min(1 if phrase.startswith("^") else 12, len(words) - len(wanted) + 1))
    return any(all(map(_is_one_of, words[start : start + len(wanted)], wanted)) for start in starts)


def _is_one_of(word: str, choices: list[str]) -> bool:
    return any(word.startswith(choice[:-1]) if choice.endswith("*") else word == choice for choice in choices)
