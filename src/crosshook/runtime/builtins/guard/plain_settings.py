"""Whether a search of a file of `NAME=value` lines picks out only settings that are no secret, such as a port."""

from __future__ import annotations

import os
import re

from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets.in_text import find
from crosshook.runtime.secrets.labels import is_suspect

# With any other option, or after any other program, the lines that are printed need not be those that match.
_VALUED = "-e -m -g --regexp --include --exclude --exclude-dir --glob"
_PLAIN_OPTIONS = names(_VALUED + " -E -F -P -i -w -x -o -n -N -h -H -I -a -r -R -s --color --no-filename --hidden")
_LINEWISE = names("cat grep egrep fgrep rg sort uniq head tail env")
_SETTING_NAME = re.compile(
    r"(?:NEXT_PUBLIC|EXPO_PUBLIC)_\w*|(?:\w*_)?(?:PORT|HOST|HOSTNAME|DOMAIN|ORIGINS?|(?:BASE|API|APP|SITE|PUBLIC)_URL"
    r"|ENV|ENVIRONMENT|STAGE|MODE|DEBUG|LEVEL|ENABLED?|DISABLED?|MODEL|PROVIDER|DRIVER|REGION|VERSION|NAME|ORG|PROJECT"
    r"|BUCKET|DIR|PATH|TIMEOUT|INTERVAL|LIMIT|SIZE|TZ|TIMEZONE|LOCALE)"
)
_NOTHING_TO_HIDE = ("", "true", "false", "0", "1")
_LARGEST_FILE = 1 << 16


def picks_only_settings(search: SimpleCommand, path: str, judge: Judge) -> bool:
    """By the lines that it would print. Where the file cannot be read, by the names that it asks for."""
    options = Options(search.args, _VALUED)
    feeders = (each for each in judge.walk.upstream([search], limit=16) if not each.wraps)
    if not options.flags <= _PLAIN_OPTIONS or any(each.name not in _LINEWISE for each in feeders):
        return False
    wanted = [start for each in options.values("-e", "--regexp") or options.operands[:1] for start in _starts(each)]
    if not wanted or any(not start.strip("^=") or is_suspect(start) for start in wanted):
        return False
    lines = None if search.remote else _lines_of(path, judge)
    if lines is None:
        return all(_SETTING_NAME.fullmatch(start.strip("^=")) for start in wanted)
    starts = [start.lower().replace("^", "\n") for start in wanted]
    return all(_is_setting(line) for line in lines if any(start in "\n" + line.lower() for start in starts))


def _starts(pattern: str) -> list[str]:
    """The plain text that each alternative of a pattern opens with. Whatever it matches holds one of them."""
    pattern = re.sub(r"\\([()|])", r"\1", pattern).replace("\n", "|")
    if group := re.fullmatch(r"(\^?\w*)\(([^()]*)\)(\w*=?)", pattern[:1000]):
        pattern = "|".join(group[1] + choice + group[3] for choice in group[2].split("|")) + pattern[1000:]
    if "(" in pattern:
        return [""]
    found = (re.match(r"(?:\^?[\w=]+(?!\\?[?*{]))?", each) for each in pattern.split("|"))
    return [each[0] if each else "" for each in found]


def _lines_of(path: str, judge: Judge) -> list[str] | None:
    from crosshook.runtime.builtins.guard.live_git import assumes_work

    if assumes_work(judge) or path in judge.made_from or path in judge.walk.written:
        return None
    try:
        if not os.path.isfile(on_disk(path)) or os.path.getsize(on_disk(path)) > _LARGEST_FILE:
            return None
        with open(on_disk(path), encoding="utf-8-sig", newline="") as file:
            judge.rests_on_state = True
            return file.read().split("\n")
    except (OSError, ValueError):
        return None


def _is_setting(line: str) -> bool:
    name, equals, value = line.partition("=")
    if equals and len(name) < 80 and value.strip(" \r\"'").lower() in _NOTHING_TO_HIDE:
        return not _is_opaque(name)
    is_plain = equals or line.lstrip().startswith("#")  # anything else continues a value
    return bool(is_plain) and len(line) < 160 and not (is_suspect(line) or _is_opaque(line) or find(line))


def _is_opaque(text: str) -> bool:
    """Whether some part of it could be a password or a key."""
    words = re.findall(r"[^\W_]+", text)
    is_mixed = any(len(word) > 6 and not (word.isalpha() or word.isdigit()) for word in words)
    return is_mixed or any(len(word) > 15 for word in words) or any(mark in text for mark in "@!%^&?")
