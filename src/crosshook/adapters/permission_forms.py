"""What `adapters/<id>/permissions.py` is written with.

Such a module has `render(rule, site) -> list[Entry]`, and raises `Unsupported` for a rule that it cannot say. A deny or
an ask may come out wider than asked, never narrower; an allow narrower, never wider.
"""

import re
from typing import Any, NamedTuple

from crosshook.runtime.matching.commands import split_commands
from crosshook.runtime.rules.permissions import Rule as Rule


class Unsupported(Exception):
    """The message says why, with the agent as its subject: "it has no ..."."""


class Site(NamedTuple):
    """Where a rule is going: `settings` is the file's present value, and `rules` all that go there."""

    user: bool
    settings: dict[str, Any]
    rules: tuple[Rule, ...]
    memo: dict[object, Any] | None = None  # for what a renderer works out from all the rules, so that it does so once


class Entry(NamedTuple):
    """An element of the list at `keys`; with `member`, the value at `keys`; with no `keys`, text of our own file."""

    keys: tuple[str, ...]
    value: Any
    member: bool = False
    note: str | None = None


def listed(keys: tuple[str, ...], values: list[Any], note: str | None = None) -> list[Entry]:
    return [Entry(keys, value, note=note) for value in values]


def widened(rule: Rule, how: str) -> str:
    """The note for a rule that covers more than was asked, which an allow must not."""
    if rule.action == "allow":
        raise Unsupported(f"it would also allow {how}")
    return f"also covers {how}"


def pattern_of(rule: Rule, special: str = "") -> str:
    """The pattern, provided that it holds nothing which the agent would read as syntax."""
    if rule.pattern is None:
        raise Unsupported(f"it has no such rule for all of {rule.capability}")
    for char in rule.pattern:
        if char in special or not char.isprintable():
            raise Unsupported(f"it cannot take {char!r} as text in a pattern")
    return rule.pattern


def single_command(rule: Rule, special: str = "") -> str:
    pattern = pattern_of(rule, special)
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", "", pattern)
    if any(char in unquoted for char in ";&|<>()`"):
        raise Unsupported(
            "it judges each command of a line by itself, so a pattern with a shell operator never matches"
        )
    return pattern


def command_globs(pattern: str) -> list[str]:
    """For globs in which a closing ` *` needs an argument."""
    return [pattern.removesuffix(" *"), pattern] if pattern.endswith(" *") else [pattern]


def command_prefix(rule: Rule, special: str = "") -> tuple[list[str], str | None]:
    """The words that a command must start with, and a note if that is wider than the rule."""
    [words] = split_commands(single_command(rule, special))
    is_open = len(words) > 1 and words[-1] == "*"
    words = words[:-1] if is_open else words
    if any("*" in word for word in words):
        raise Unsupported("it matches whole leading words, with no * among them")
    return words, None if is_open else widened(rule, "that command with more arguments")


def command_prefix_text(rule: Rule, special: str = "") -> tuple[str, str | None]:
    words, note = command_prefix(rule, special + "\"'\\")
    return " ".join(words), note


def regex_text(text: str) -> str:
    """Escaped for JavaScript, RE2 and Rust alike."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)


def command_regex(pattern: str, anything: str = ".*") -> str:
    """Not anchored, and with no repeated group."""
    body = anything.join(map(regex_text, pattern.removesuffix(" *").split("*")))
    return body + (rf"(?:\s{anything}|)" if pattern.endswith(" *") else "")


def host_regex(pattern: str) -> str:
    return (r"[\w.-]+\." if pattern.startswith("*.") else r"(?:[\w.-]+\.|)") + regex_text(pattern.removeprefix("*."))


def hosts(rule: Rule) -> list[str]:
    """For agents that match a host exactly, and take `*.host` for those below it."""
    host = pattern_of(rule)
    return [host] if host.startswith("*.") else [host, f"*.{host}"]


def domain(rule: Rule) -> tuple[str, str | None]:
    """For agents whose host rule always covers the hosts below."""
    host = pattern_of(rule)
    return (host[2:], widened(rule, f"{host[2:]} itself")) if host.startswith("*.") else (host, None)


def server_and_tool(rule: Rule) -> tuple[str, str]:
    """The tool is empty when the rule is for the whole server."""
    server, _, tool = pattern_of(rule).partition("/")
    return server, tool


def mcp_name(name: str) -> str:
    """As agents spell it inside a tool's name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def path_glob(rule: Rule) -> str:
    """Starts with `/`, `~/` or `**/`, or else at the project's root."""
    pattern = pattern_of(rule, "?[]{}()!\\")
    return pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"


def with_contents(glob: str) -> list[str]:
    return [glob] if glob.endswith("**") else [glob, f"{glob}/**"]


def name_regex(rule: Rule, not_separator: str) -> str:
    """For agents that match a path as the model spelt it, where only a name at any depth is sure to be caught."""
    name = pattern_of(rule, '"\\').removeprefix("**/").removesuffix("/**")
    if "/" in name or rule.action == "allow":
        raise Unsupported("it matches a path as the model spelt it, so it can only deny or ask about a file's name")
    return f"{not_separator}*".join(map(regex_text, name.split("*")))


def may_overlap(first: str, second: str) -> bool:
    """False only when no text can match both patterns."""
    heads = [pattern.removesuffix(" *").partition("*")[0] for pattern in (first, second)]
    return heads[0].startswith(heads[1]) or heads[1].startswith(heads[0])


class ConfigLayer(NamedTuple):
    """One of the agent's config files, for `overridden(entry, layers) -> str | None` in a permissions.py.

    That gives what loosens the entry, if anything does. For Markdown, `settings` is the front matter.
    """

    name: str
    settings: dict[str, Any]
    later: bool  # than the file that holds our rules
