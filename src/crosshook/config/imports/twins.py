"""Tells when two agents' entries are one tool's hook, so that each agent keeps its own."""

import re
from functools import cache
from typing import NamedTuple

from crosshook.config.imports.entries import Entry
from crosshook.runtime.codec.dialect import agent_ids, load
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.effects.shell.model import is_known
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.walk import walk

# They stand around a hook's own program, or make up an inline script.
_GLUE = names(
    ": . [ [[ awk basename cat cd command cut date dirname echo exit export false git grep head jq printf pwd read "
    "return sed set tail tee test tr true type which"
)
_RUNNERS = re.compile(r"(ba|z|da)?sh|python[\d.]*|node|bunx?|deno|npx|pnpm|yarn|uvx?|tsx|ruby|perl|run|exec|dlx")
_OTHER_NAMES = ("factory", "factoryai", "github", "vscode")


class Footprint(NamedTuple):
    """What a command runs, however it is wrapped, and whichever agent it names."""

    programs: frozenset[str]  # or scripts
    words: tuple[str, ...]
    names_an_agent: bool  # in its arguments


@cache
def _agents_names() -> re.Pattern[str]:
    firsts = {name.partition("_")[0] for name in agent_ids()} | set(_OTHER_NAMES)
    return re.compile(rf"(?<![a-z])(?:(?:{'|'.join(sorted(firsts))})(?:[-_]?(?:code|cli))?)(?![a-z])", re.I)


@cache
def footprint(command: str, native: str) -> Footprint:
    programs, words, names_an_agent = set(), [], False
    for each in (each for each in walk(command, "/", {}, "bash").commands if not each.wraps and not each.guessed):
        argv = [word.rpartition("/")[2] for word in each.argv]
        named = [word for word in argv if word[:1] != "-" and is_known(word) and not _RUNNERS.fullmatch(word)]
        if named and each.name not in _GLUE:
            programs.add(_agents_names().sub("", named[0]))
            words += [_without_names(word, native) for word in argv[argv.index(named[0]) :] if is_known(word)]
            names_an_agent |= any(map(_agents_names().search, [*argv, *each.env.values()]))
    return Footprint(frozenset(programs), tuple(filter(None, words)) or tuple(command.split()), names_an_agent)


def _without_names(word: str, native: str) -> str:
    is_the_event = re.sub("[-_]", "", word).lower() == native.lower()
    return "" if is_the_event else _agents_names().sub("", word).strip("-=")


def are_twins(first: Entry, second: Entry) -> bool:
    """A tool that is told which agent calls has chosen that agent's events too, so then any event will do."""
    one, other = (footprint(entry.command, entry.native) for entry in (first, second))
    if one.programs and one.programs == other.programs and (one.names_an_agent or other.names_an_agent):
        return True
    events = {portable_event(load(entry.owner), entry.native) for entry in (first, second)}
    return len(events) == 1 and one.words == other.words
