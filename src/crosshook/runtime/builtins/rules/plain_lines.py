"""The grammar that `approve` is sure of. It is checked on the text and on the tree, so no one misreading is enough.

It has lists, pipelines, groups, `if`, and `for` over literal words, whose variable is the only expansion.
"""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.parser import assigned_name, parse
from crosshook.runtime.effects.shell.scanner import NAME_CHARACTERS, PARAMETER, TEXT, Node
from crosshook.runtime.matching.globs import is_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.shell.scanner import Word

_KINDS = ("simple", "pipeline", "subshell", "job", "group", "if", "for")
_ZSH_SPECIALS = (
    "path",
    "cdpath",
    "fpath",
    "manpath",
    "module_path",
    "argv",
    "options",
    "commands",
    "functions",
    "aliases",
)
_BEFORE_A_WORD = " \t\n;&|("


def is_plain(text: str) -> bool:
    statements, problem = parse(text)
    if problem or not text.replace("\n", " ").replace("\t", " ").isprintable():
        return False
    nodes = list(_with_variables(statements, ()))
    if not all(_is_plain_statement(node, variables) and node.text in ("", text) for node, variables in nodes):
        return False
    bodies = sorted(each.body[1:] for node, _ in nodes for each in node.redirects if each.operator in ("<<", "<<-"))
    starts, ends = [0, *(end for _, end in bodies)], [*(start for start, _ in bodies), len(text)]
    return all(_is_plain_text(text[start:end]) for start, end in zip(starts, ends))


def _with_variables(nodes: list[Node], variables: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    for node in nodes:
        yield node, variables
        yield from _with_variables(node.body, (*variables, node.name) if node.kind == "for" else variables)


def _is_plain_statement(node: Node, variables: tuple[str, ...]) -> bool:
    if node.kind not in _KINDS or (node.kind == "simple" and node.words and assigned_name(node.words[0])):
        return False
    if node.kind == "for" and not (node.words and _is_its_own(node.name) and all(map(_is_literal, node.words))):
        return False
    for redirect in node.redirects:
        source, start, end = redirect.body
        is_quoted = len(redirect.word) == 1 and redirect.word[0][1] == source[start:end]
        if not is_quoted and any(char in source[start:end] for char in "$`\\"):
            return False
    parts = (part for word in (*node.words, *(each.word for each in node.redirects)) for part in word)
    return all(kind == TEXT or (kind == PARAMETER and source.strip("${}") in variables) for kind, _, _, source in parts)


def _is_its_own(name: str) -> bool:
    """Setting PATH, or any variable that programs are given, changes what the commands in the loop do."""
    is_local = name.isidentifier() and (name.islower() or len(name) == 1) and not name.startswith(("npm_", "_"))
    return is_local and name not in os.environ and name not in _ZSH_SPECIALS and not name.endswith("_proxy")


def _is_literal(word: Word) -> bool:
    return all(kind == TEXT and not is_glob(value) for kind, value, _, _ in word)


def _is_plain_text(text: str) -> bool:
    """No substitution, nor anything that one shell reads otherwise than another."""
    at, quote = 0, ""
    while at < len(text):
        char, before, following = text[at], text[at - 1 : at], text[at + 1 : at + 2]
        if quote == "'" or char == quote:
            quote = "" if char == quote else quote
        elif char == "\\":
            if following == "\n" and (quote or before not in " \t"):
                return False
            at += 1
        elif char == "`" or (char == "$" and not _is_plain_dollar(text[at + 1 : at + 64], quote)):
            return False
        elif not quote and char in "'\"":
            quote = char
        elif not quote and char == "(" and (before not in _BEFORE_A_WORD or following == "("):
            return False
        elif not quote and char == "#" and before in _BEFORE_A_WORD:
            comment = text[at:].partition("\n")[0]
            if any(each in comment for each in ";&|<>()$`\\"):  # a shell at a terminal may not take it for one
                return False
            at += len(comment) - 1
        at += 1
    return not quote


def _is_plain_dollar(rest: str, quote: str) -> bool:
    """A name, which the tree has to account for, or the end of a pattern such as "x$"."""
    inside = rest[1:].partition("}")[0] if rest.startswith("{") else rest[:1]
    is_a_name = bool(inside) and not inside.strip(NAME_CHARACTERS) and not inside[0].isdigit()
    if is_a_name:  # in zsh, a subscript or a modifier may follow
        after = rest.partition("}")[2] if rest.startswith("{") else rest.lstrip(NAME_CHARACTERS)
        return not after.startswith("[") and not (after.startswith(":") and after[1:2].isalpha() and rest[0] != "{")
    return rest[:1] in ("", " ", "/", "|") or (bool(quote) and rest[:1] in '")\\' and not rest.startswith("\\\n"))
