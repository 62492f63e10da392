"""A command as it may be logged: without the text that it puts into files."""

from __future__ import annotations

from crosshook.runtime.effects.programs import PATCHERS
from crosshook.runtime.effects.shell.model import SimpleCommand, Stream, Walk
from crosshook.runtime.effects.shell.scanner import COMMAND
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.event import Event

CONTENT = "[content]"
_MAX_HEREDOCS = 200


def without_content(event: Event) -> str:
    text = event.command or ""
    found = walk(text, event.workdir, shell=event.shell)
    edits: dict[int, tuple[int, str]] = {}
    for redirect, stream in found.heredocs[:_MAX_HEREDOCS]:
        source, start, end = redirect.body
        body = source[start:end]
        if source != text:  # in another shell's script, which has it as written unless quoting has changed it
            start = text.find(body) if body and text.count(body) == 1 else -1
        if start >= 0 and body and _is_stored(stream, found):
            runs = [part[3] for part in redirect.word if part[0] == COMMAND]
            edits[start] = (start + len(body), " ".join([CONTENT, *runs]) + "\n")
    last = len(text)
    for start, (end, kept) in sorted(edits.items(), reverse=True):
        if end <= last:
            text, last = text[:start] + kept + text[end:], start
    for file in event.files if "\n'@" in text else ():  # PowerShell's here-string
        body = (file.content or "").removesuffix("\n")
        text = text.replace(f"@'\n{body}\n'@", f"@'\n{CONTENT}\n'@")
    return text


def _is_stored(stream: Stream, found: Walk, depth: int = 0) -> bool:
    if stream.path:  # a script that the same line runs is commands
        return not any(each.wraps and stream.path in map(each.path, each.argv[:4]) for each in found.commands[:1000])
    readers = [each for each in found.commands if each.stdin is stream and not each.wraps]
    return depth < 4 and bool(readers) and all(_stores(each, found, depth) for each in readers)


def _stores(reader: SimpleCommand, found: Walk, depth: int) -> bool:
    if reader.name in (*PATCHERS, "sponge", "dd") or (reader.name == "git" and "apply" in reader.argv[:4]):
        return True
    if reader.name == "tee" and reader.args and reader.stdout is found.stdout:
        return True
    return reader.name in ("cat", "tee", "envsubst", "sed", "base64") and _is_stored(reader.stdout, found, depth + 1)
