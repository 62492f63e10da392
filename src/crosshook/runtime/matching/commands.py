"""Command patterns, each compared with the words of one parsed command.

command_matches  `*` is any text, and a program's own options do not hide its subcommand
has_in_order     `[[guard.custom]]`: the words occur in order, whatever stands between
is_exactly       the guard's `allow`: word for word
"""

from __future__ import annotations

from crosshook.runtime.matching.globs import alternatives, matches, wildcard

_OPERATORS = ";&|\n"
_MAX_LEADING_OPTIONS = 64
# By program: the options that may stand before its subcommand and take a value.
_LEADING_VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "aws": "--profile --region --output --endpoint-url --query --color --ca-bundle",
    "cargo": "-C -Z --config --color",
    "docker": "-H -c -l --host --context --config --log-level",
    "gh": "-R --repo",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "kubectl": "-n -s -v --namespace --context --cluster --user --kubeconfig --server --token --as",
    "make": "-C -f -I -o -W --directory --file",
    "uv": "--directory --project --config-file --cache-dir --color",
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "-C -F --dir --prefix --cwd --filter --workspace --registry"),
}
_LEADING_VALUED["npm"] += " -w"


def split_commands(pattern: str) -> list[list[str]]:
    """The words of each command in a shell pattern. Quotes group words; one that is never closed is text."""
    commands: list[list[str]] = [[]]
    word: str | None = None
    position = 0
    while position < len(pattern):
        char = pattern[position]
        closing = pattern.find(char, position + 1) if char in "\"'" else -1
        if closing > 0:
            word, position = (word or "") + pattern[position + 1 : closing], closing
        elif char in _OPERATORS or char.isspace():
            if word is not None:
                commands[-1].append(word)
            if char in _OPERATORS:
                commands.append([])
            word = None
        else:
            word = (word or "") + char
        position += 1
    if word is not None:
        commands[-1].append(word)
    return [words for words in commands if words]


def readings(pattern: str) -> list[str]:
    """The pattern as it stands, and then the further readings, which only tighten: `{a,b}`, and Claude Code's `:*`."""
    choices = alternatives(pattern) if "{" in pattern and '"' not in pattern and "'" not in pattern else [pattern]
    return list(dict.fromkeys([pattern, *choices, *map(_with_any_arguments, choices)]))


def _with_any_arguments(pattern: str) -> str:
    *pieces, last = pattern.split(":*")
    further = ""
    for piece, following in zip(pieces, [*pieces[1:], last]):
        closes_a_command = piece[-1:].strip() and following.lstrip(" ")[:1] in ("", *_OPERATORS)
        further += piece + (" *" if closes_a_command else ":*")
    return further + last


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")


def command_matches(words: list[str], argv: list[str], *, surely: bool = False) -> bool:
    """The program counts in any folder, and options before a subcommand (`git -C x push`) do not hide it.

    With `surely`, a word that may be an option's value, or an argument, is not taken for the subcommand.
    """
    lead = words[0].partition("*")[0].partition(" ")[0].removeprefix("./").lower()
    if lead not in argv[0].lower():  # the usual case, decided cheaply
        return False
    given = argv[0]
    programs = {given, given.removeprefix("./"), "./" + given, given.rpartition("/")[2], program_name(given)}
    starts = subcommand_starts(argv) if len(words) > 1 and words[1][:1].isalpha() else [1]
    if surely and len(starts) > 1:
        starts = [1, *_sure_start(argv)]
    return any(is_line(words, [program, *argv[start:]]) for program in programs for start in starts)


def matches_past_options(words: list[str], argv: list[str]) -> bool:
    """A further reading, for a subcommand's own subcommand: `gh pr merge` in `gh pr -R a/b merge`."""
    if len(words) < 3 or not (words[1].isalpha() and words[2][:1].isalpha()) or words[1] not in argv:
        return False
    places = [at for at in subcommand_starts(argv) if argv[at : at + 1] == [words[1]]]
    rests = (argv[at + start :] for at in places for start in subcommand_starts(argv[at:])[1:])
    return any(command_matches(words, [argv[0], words[1], *rest]) for rest in rests)


def subcommand_starts(argv: list[str]) -> list[int]:
    """Where the subcommand may stand, since we cannot tell which of a program's options take a value."""
    starts = [1]
    for index in range(1, len(argv)):
        if not argv[index].startswith(("-", "+")) and not (index > 1 and _may_take_value(argv[index - 1])):
            break
        starts.append(index + 1)
    return [1, *starts[1:][-_MAX_LEADING_OPTIONS:]]


def _sure_start(argv: list[str]) -> list[int]:
    valued, at = _LEADING_VALUED.get(program_name(argv[0])), 1
    while at < len(argv) and argv[at].startswith(("-", "+")):
        at += 1 + (argv[at] in (valued or "").split())
    has_rival = _may_take_value(argv[at - 1]) and any(not word.startswith("-") for word in argv[at + 1 : at + 2])
    return [] if valued is None and has_rival else [at]


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--no-") and not (word.startswith("--") and "=" in word)


def is_line(words: list[str], argv: list[str]) -> bool:
    """The pattern against the command just as it is spelt. A last lone `*` may stand for nothing."""
    pattern, line = " ".join(words), " ".join(argv)
    return wildcard(pattern, line) or (pattern.endswith(" *") and wildcard(pattern[:-2], line))


def text_matches(pattern: str, text: str) -> bool:
    """A redirection or a substitution is no word of any command, so a pattern with one meets the text itself."""
    return any(char in pattern for char in "<>$`(\\") and wildcard(pattern, text.strip())


def is_exactly(words: list[str], argv: list[str]) -> bool:
    """Each word is a glob, which never takes in `..`. A last lone `*` takes any further words."""
    if not words or words[0] not in (argv[0], argv[0].rpartition("/")[2].removesuffix(".exe")):
        return False
    wanted, args = words[1:], argv[1:]
    if wanted[-1:] == ["*"]:
        wanted, args = wanted[:-1], args[: len(wanted) - 1]
    return len(wanted) == len(args) and all(
        word == arg or (matches(word, arg) and ".." not in arg.split("/")) for word, arg in zip(wanted, args)
    )


def has_in_order(words: list[str], argv: list[str]) -> bool:
    if not words or not matches(words[0].rpartition("/")[2], argv[0].rpartition("/")[2].removesuffix(".exe")):
        return False
    rest = iter(argv[1:])
    return all(any(matches(word, arg) for arg in rest) for word in words[1:] if word != "*")
