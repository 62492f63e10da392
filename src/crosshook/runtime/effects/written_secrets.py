"""The text that a command writes into a secret file. It is a secret by where it goes, whatever it looks like."""

from __future__ import annotations

import re

from crosshook.runtime.effects.following import ShellSurvey
from crosshook.runtime.effects.logged_commands import CONTENT
from crosshook.runtime.effects.programs import INTERPRETERS, program
from crosshook.runtime.effects.programs.small_programs import sed_commands, sed_script
from crosshook.runtime.effects.shell.model import CLOSE, OPEN, SimpleCommand, Stream, placeholders, shown
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.spelling import on_disk, portable
from crosshook.runtime.secrets.files import may_hold_secrets
from crosshook.runtime.secrets.likeness import is_plausible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.event import Event

_PRINTERS = ("echo", "printf")
# Their arguments are the text, or a script that spells it. Those of any other program only say where it comes from.
_CARRIERS = names("echo printf sed gsed perl ruby awk gawk sd jq yq ed ex vi vim nvim")
_WRITES = ("create", "overwrite", "edit")
_OPTION = re.compile(r"-[a-zA-Z]{1,3}(?:\.\w+)?|--[a-z-]*")
_LITERAL = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|`([^`]*)`""")
_ASSIGNED = re.compile(r"""\b(\w+)=(?:'([^']*)'|"([^"]*)"|([^\s;&|]+))""")
_BREAKS = (
    r"\n",
    r"\\n|[\n=]",
    r"""\\[n\d]|\$\{?\d\}?|[\s=/|'"\\]""",
)  # ever finer, as quotes and variables may break a text up
_SHORTEST, _MOST, _MAX_HOPS = 4, 400, 4


def without_written(text: str, event: Event, listed: list[str]) -> tuple[str, list[str]]:
    """The command without that text, and the pieces of it that may stand elsewhere, the longest first.

    `listed` are secret files whose names do not say so.
    """

    def is_secret(path: str) -> bool:
        return may_hold_secrets(portable(path)) or portable(on_disk(path)) in listed

    survey = ShellSurvey(event.workdir or ".")
    survey.shell(text, event.workdir or ".", event.shell)
    accesses = [step for _, _, step in survey.steps if isinstance(step, Access)]
    files = {each.target for each in accesses if each.action in (*_WRITES, "read")}
    commands, streams = _feeding(survey, accesses, {path for path in files if is_secret(shown(path))})
    texts = [each.content for each in event.files if each.content and is_secret(each.path)]
    for mark in survey.walks[0].origins:  # what a substitution runs is no secret
        texts = [each.replace(shown(mark), mark) for each in texts]
    texts += [stream.text for stream in streams if stream.text]
    spans: dict[tuple[int, int], str] = {}
    own = set(survey.walks[0].commands)
    for command in commands:
        name = program(command.name)
        if name in ("sed", "gsed", "perl"):
            texts += [added for _, added in sed_commands(sed_script(command) or "")]
        if name in _CARRIERS:
            for at, arg in enumerate(command.args, 1):
                if not _OPTION.fullmatch(arg) and (name in _PRINTERS or command.path(arg) not in files) and arg:
                    texts.append(arg)
                    if command in own and len(command.spans) == len(command.argv):
                        spans[command.spans[at]] = CONTENT + "".join(map(shown, placeholders(arg)))
        elif name in INTERPRETERS:  # the code stays, as it may do much else
            code = "\n".join([*command.args, command.stdin.text or ""])
            texts += [each for each in map("".join, _LITERAL.findall(code)) if command.path(each) not in files]
        if name not in INTERPRETERS or name in _CARRIERS:
            texts += filter(None, [command.stdin.text])
    # A word that also names a file or a folder is no secret, and the log needs it.
    places = {part for path in (*files, survey.cwd) for part in path.split("/")}
    pieces = {piece for piece in _pieces(texts[:_MOST], text) if len(piece) >= _SHORTEST and piece not in places}
    pieces.discard(CONTENT)  # which stands for a heredoc already
    return _replaced(text, spans), sorted(pieces, key=len, reverse=True)[: 10 * _MOST]


def _feeding(survey: ShellSurvey, accesses: list[Access], paths: set[str]) -> tuple[set[SimpleCommand], list[Stream]]:
    """The commands and redirections whose text ends in those files, by way of pipes and other files too."""
    commands: set[SimpleCommand] = set()
    streams: list[Stream] = []
    for _ in range(_MAX_HOPS):
        streams = [file for walk in survey.walks for file in walk.files if file.path in paths and file.mode != "<"]
        writers = [
            each.command for each in accesses if each.command and each.action in _WRITES and each.target in paths
        ]
        writers += [writer for stream in streams for writer in stream.writers]
        for walk in survey.walks:
            writers += [producer for each in commands for producer in walk.producers(" ".join(each.args))]
        commands = survey.walk.upstream(writers)
        paths |= {each.target for each in accesses if each.action == "read" and each.command in commands}
        paths |= {
            path for each in accesses if each.action == "made" and each.target[0] in paths for path in each.target[1]
        }
    return commands, streams


def _pieces(texts: list[str], line: str) -> Iterator[str]:
    known = [part.strip() for text in texts for part in re.split(f"{OPEN}[^{CLOSE}]*{CLOSE}", text)]
    yield from (part for part in known if is_plausible(part) or "=" in part)
    for breaks in _BREAKS:
        yield from (piece for part in known for piece in map(str.strip, re.split(breaks, part)) if is_plausible(piece))
    whole = "\n".join(known)
    for name, *quoted in _ASSIGNED.findall(line)[:_MOST]:
        if (value := "".join(quoted)) in whole and (f"${name}" in line or f"${{{name}" in line):
            yield value


def _replaced(text: str, spans: dict[tuple[int, int], str]) -> str:
    """A span inside another goes with that one."""
    kept, last = [], 0
    for (start, end), stand_in in sorted(spans.items()):
        if start >= last:
            kept += [text[last:start], stand_in]
            last = end
    return "".join(kept) + text[last:]
