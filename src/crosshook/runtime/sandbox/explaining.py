"""Says which path a call has failed on, and which line of crosshook.toml would allow it."""

from __future__ import annotations

import json
import os
import re

from crosshook.runtime.matching.spelling import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.event import Event
    from crosshook.runtime.store.records import Walls

_REFUSED = re.compile(
    "read-only file ?system|EROFS|permission denied|EACCES|operation not permitted|EPERM|resource busy|EBUSY"
    "|could not lock config file|no such file|ENOENT",
    re.IGNORECASE,
)
_OF_A_READ_TOO = re.compile("no such file|ENOENT|permission denied|EACCES", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)['"`\u2018]([^'"`\u2019\n]+)['"`\u2019]""")
_BARE = re.compile(r"""(?<![\w/:.~-])(?:[\w.~-]*/|\.\w)[^\s'"`\u2019:,;()\[\]]*""")
_SHARED = ("~/.config", "~/.local", "~/.local/share", "~/.local/state", "~/Library", "/usr/local", "/usr/lib")
_NO_KEY = "Permission denied (publickey"
_LOOKED_AT = 100_000  # characters, at the output's end
_LINES_ABOVE = 3  # cargo and uv name the path first, and its cause below
_MOST_NAMED = 3


def explanations(event: Event, walls: Walls) -> list[str]:
    """After a tool: one for each place that its output shows to have been refused."""
    output, cwd = (event.output or "")[-_LOOKED_AT:], event.workdir or event.cwd or "/"
    lines, found = output.replace("\\n", "\n").splitlines(), []
    for number, line in enumerate(lines):
        if cause := _REFUSED.search(line):
            nearest = (
                _paths_in(each[:2000], cwd) for each in reversed(lines[max(number - _LINES_ABOVE, 0) : number + 1])
            )
            is_writing = not _OF_A_READ_TOO.fullmatch(cause[0])
            found += [explanation(path, walls, writing=is_writing) for path in next(filter(None, nearest), [])[:8]]
        if len(set(found) - {None}) >= _MOST_NAMED:
            break
    if _NO_KEY in output:
        found.append("crosshook: the sandbox hides ssh's keys. The user can lend one from outside it, with: ssh-add")
    return list(dict.fromkeys(filter(None, found)))


def explanation(path: str, walls: Walls, *, writing: bool) -> str | None:
    """None where the sandbox is not in the way."""
    path = os.path.realpath(path)
    above = [(len(place), how, place) for place, how in walls["places"].items() if is_within(path, place)]
    _, how, place = max(above, default=(0, "outside", ""))
    if how == "open" or not (writing or how in ("hidden", "listed")):
        return None
    if how == "ours":
        return f"crosshook: the sandbox keeps {_shown(path)} out of reach, and no setting changes that."
    if how == "listed":
        return f'crosshook: the sandbox hides {_shown(place)}, since "hide" under [sandbox] in crosshook.toml lists it.'
    what, wanted = {
        "hidden": (f"hides {_shown(path)}, which may hold a key or a login", path),
        "kept": (f"keeps {_shown(place)} read-only, since it is run later, outside", place),
        "outside": (f"lets nothing write to {_shown(path)}", _narrowest_folder(path)),
    }[how]
    spelt = f"{_shown(wanted)}/FOLDER".replace("//", "/") if _is_shared(wanted) else _shown(wanted)
    line = f"writable = [{json.dumps(spelt, ensure_ascii=False)}]"
    way = f"the user can add {line} under [sandbox] in crosshook.toml, {walls['then']}"
    return f"crosshook: the sandbox {what}. To allow that, {way}."


def _paths_in(line: str, cwd: str) -> list[str]:
    words = _QUOTED.findall(line) or [word.rstrip(".") for word in _BARE.findall(line)]
    paths = [os.path.join(cwd, os.path.expanduser(word)) for word in words if word.isprintable()]
    # A shell names itself, or its script, ahead of the path.
    return [path for path in paths if not path.startswith(("/proc/", "/dev/")) and not _is_a_program(path)]


def _is_a_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK) and "/bin/" in path


def _narrowest_folder(path: str) -> str:
    """A file's own folder, as programs save by rename."""
    return path if os.path.isdir(path) or _is_shared(os.path.dirname(path)) else os.path.dirname(path)


def _is_shared(folder: str) -> bool:
    """By many programs, and so too wide to open."""
    return (
        _shown(folder) in _SHARED
        or folder.count("/") < 2
        or is_within(os.path.realpath(os.path.expanduser("~")), folder)
    )


def _shown(path: str) -> str:
    home = os.path.realpath(os.path.expanduser("~"))
    return "~" + path[len(home) :] if is_within(path, home) else path
