"""Checks every command and path pattern of a crosshook.toml, in whichever table it stands."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config.checking import Route
from crosshook.runtime.matching.commands import readings, split_commands
from crosshook.runtime.matching.globs import alternatives
from crosshook.runtime.rules.permissions import MAX_LENGTH

COMMAND, PATH, GITIGNORE = "command", "path", "gitignore"
KINDS = {"shell": COMMAND, **dict.fromkeys(("read", "write", "after_write", "file_read", "file_write"), PATH)}
# Spellings that people paste or bring from elsewhere. Taken at their word they match nothing, and the rule is silent.
_INVISIBLE = (r"[\u00ad\u200b\u2060\ufeff]", "it holds an invisible character; type it again")
_COMMAND_SLIPS = (
    (r"^[A-Z]\w+\(.*\)$", 'that is an agent\'s own form. Write the command alone, such as "npm *"'),
    (r"(?<!\S)[\u2013\u2014\u2212]-?\w", "an option starts with a typographic dash; type - or -- again"),
    (r"\*,\s+[\w.-]+ [^,]*\*$", 'give several patterns as a list, such as ["npm *", "yarn *"]'),
    (r"^!", 'a command has no "!". Use a [[rule]] with "except"'),
    (r"^\$ ", "leave out the prompt's $"),
    _INVISIBLE,
)
_PATH_SLIPS = (
    (r"^(Read|Edit|Write)\(.*\)$", 'that is an agent\'s own form. Write the path alone, such as "src/**"'),
    (r"\{[^{}]*,(\s|[^{}]*$)|\*\.\{\w+\}$", 'write braces closed and with no spaces, such as "*.{ts,tsx}"'),
    (r",\s*\*(?![^{}]*[{}])", 'give several patterns as a list, such as ["*.ts", "*.tsx"]'),
    (r"^\^|\\\.\w+\$$|\(\w+(\|\w+)+\)", 'a path is no regular expression. Write it such as "src/**/*.{ts,js}"'),
    (r"^\$\{?[A-Z_]+\}?/", "a path holds no variable. Start it at the project's root, at ~/ or at /"),
    _INVISIBLE,
)


class Written(NamedTuple):
    """One pattern. One that `loosens` is read only by its sure reading."""

    route: Route
    kind: str
    text: str
    loosens: bool = False


def _listed(route: Route, table: dict[str, Any], key: str, kind: str | None, loosens: bool) -> Iterator[Written]:
    given = table.get(key, ()) if kind else ()
    for at, text in enumerate([given] if isinstance(given, str) else given):
        takes_away = text.startswith("!") and (kind == GITIGNORE or route[0] == "rule") and kind != COMMAND
        place = (*route, key) if isinstance(given, str) else (*route, key, at)
        yield Written(place, str(kind), text, loosens != takes_away)


def every_pattern(data: dict[str, Any]) -> Iterator[Written]:
    for at, rule in enumerate(data.get("rule", ())):
        approves = rule.get("action") == "approve"
        for subject in rule.keys() & KINDS.keys():
            yield from _listed(("rule", at), rule, subject, KINDS[subject], approves or "rewrite" in rule)
            yield from _listed(("rule", at), rule, "except", KINDS[subject], not approves)
        yield from _listed(("rule", at), rule, "paths", PATH, approves)
        yield from _listed(("rule", at), rule, "changed", PATH, False)
        yield from _listed(("rule", at), rule, "unchanged", PATH, True)
        for subject in rule.get("seen", ()):
            yield from _listed(("rule", at, "seen"), rule["seen"], subject, KINDS.get(subject), False)
    yield from _listed(("undo",), data.get("undo", {}), "skip", GITIGNORE, False)
    yield from _listed(("undo",), data.get("undo", {}), "keep", GITIGNORE, False)
    for at, hook in enumerate(data.get("hook", ())):
        yield from _listed(("hook", at), hook, "paths", PATH, False)
    guard = data.get("guard", {})
    for key, kind in (("protected_paths", GITIGNORE), ("secret_paths", GITIGNORE), ("allow", COMMAND)):
        yield from _listed(("guard",), guard, key, kind, key == "allow")
    for at, custom in enumerate(guard.get("custom", ())):
        yield from _listed(("guard", "custom", at), custom, "command", COMMAND, False)
    for key in ("sources", "tests"):
        yield from _listed(("tdd",), data.get("tdd", {}), key, PATH, False)
    for route, group in permission_groups(data.get("permissions", {})):
        for at, text in enumerate(group.get("rules", ())):
            action, capability, pattern = (part.strip() for part in [*text.split(":", 2), "", ""][:3])
            if pattern and capability.lower() in KINDS:
                yield Written((*route, "rules", at), KINDS[capability.lower()], pattern, action.lower() == "allow")


def permission_groups(table: dict[str, Any]) -> list[tuple[Route, dict[str, Any]]]:
    """The [permissions] table and each of its groups, with their routes in the file."""
    groups = [(("permissions", "group", index), group) for index, group in enumerate(table.get("group", ()))]
    return [(("permissions",), table), *groups]


def slip_in(kind: str | None, text: str) -> str | None:
    """Why a pattern can match nothing."""
    if kind is None or (kind == GITIGNORE and text[:1] in ("", "#")):
        return None
    if not text.strip() or len(text) > MAX_LENGTH or "\0" in text:
        return f"a pattern has from 1 to {MAX_LENGTH} characters, and no NUL"
    if kind == COMMAND and (not split_commands(text) or text.lstrip().startswith("#")):
        return "the pattern names no command"
    slips = _COMMAND_SLIPS if kind == COMMAND else _PATH_SLIPS
    try:
        readings(text) if kind == COMMAND else alternatives(text)
    except ValueError as error:
        return str(error)
    return next((advice for slip, advice in slips if re.search(slip, text.strip())), None)


def first_slip(data: dict[str, Any]) -> tuple[Route, str] | None:
    lists_something: set[Route] = set()
    for route, kind, text, loosens in every_pattern(data):
        # An imported allow may hold any text that was once typed, and one that matches nothing does no harm.
        slip = None if loosens and route[0] == "permissions" else slip_in(kind, text)
        if kind != COMMAND and text.startswith("!") and route[:-1] not in lists_something and route[0] != "permissions":
            slip = 'a "!" takes away from the patterns before it in its list, and there are none'
        if slip:
            return route, f'in "{next(key for key in reversed(route) if isinstance(key, str))}": {slip}'
        lists_something.add(route[:-1])
    return None


def read_narrowly(data: dict[str, Any], root: Path) -> Iterator[tuple[Route, str]]:
    """The patterns that cover less than they may seem to, each with what to write."""
    for route, kind, text, loosens in every_pattern(data):
        braces_work = route[0] == "rule"
        bare = text.removeprefix("!")
        top = bare[1:].partition("/")[0]
        if kind == PATH and text != bare and route[0] != "rule":
            advice = '"!" takes nothing away in this table. Use a [[rule]] with "except"'
        elif not loosens:
            continue
        elif kind == COMMAND and len(readings(text)) > 1 and (":*" in text or route[0] != "guard"):
            advice = f'here ":*" and braces are plain text. For more, write such as "{readings(text)[-1]}"'
        elif kind == COMMAND and route[0] == "rule" and re.search(r"(?<!\S)~", text):
            advice = "here ~ is a plain character, which the shell will have replaced"
        elif kind != COMMAND and not braces_work and re.search(r"\{.*,.*\}", text):
            advice = "here braces are plain characters. List each pattern"
        elif kind == PATH and re.search(r"\?|\[.+\]", text):
            advice = "here ? and [] are plain characters. For more, use * or list each pattern"
        elif kind == PATH and bare[:1] == "/" and ((root / top).exists() or not os.path.exists(f"/{top}")):
            advice = f"here a leading / is the system's root. For the project's, write \".{bare}\""
        else:
            continue
        yield route, f'"{text}" stops no call, so it is read narrowly: {advice}.' if loosens else f"{advice}."
