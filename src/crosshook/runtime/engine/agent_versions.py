"""The version of the agent that is calling, from what it has left lying about. No process is started to ask."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call

_LONGEST = 40


def agent_version(call: Call) -> str | None:
    """A dialect's `version` says where to look."""
    signs = call.dialect.data.get("version", {})
    found = call.payload.get(signs["key"]) if "key" in signs else None
    if not found and "variable" in signs:
        found = _in_a_variable(signs["variable"], signs.get("after"))
    if not found and "package" in signs:
        found = _of_the_running_package(signs["package"])
    if not found and "in_transcript" in signs:
        found = _in_the_transcript(call.text("transcript_path"), signs["in_transcript"])
    return found if isinstance(found, str) and found[:1].isdigit() and len(found) <= _LONGEST else None


def _in_a_variable(name: str, lead: str | None) -> str | None:
    """After a lead it is spelt as in `name_1-2-3_more`."""
    value = os.environ.get(name, "")
    if lead is None:
        return value
    return value[len(lead) :].partition("_")[0].replace("-", ".", 2) if value.startswith(lead) else None


def _of_the_running_package(start: str) -> object:
    """That of the nearest process above which runs from such an npm package. Only Linux says without `ps`."""
    if not os.path.exists("/proc/self/stat"):
        return None
    from crosshook.runtime.engine.ancestry import ancestors

    mark = f"/node_modules/{start}"
    for pid, argv in ancestors():
        try:
            for path in map(os.path.realpath, (f"/proc/{pid}/exe", *filter(os.path.isabs, argv[:3]))):
                above, is_there, rest = path.partition(mark)
                if is_there:
                    version = fastjson.load_file(f"{above}{mark}{rest.partition('/')[0]}/package.json")["version"]
                    return version.partition("-linux")[0]  # the package of one platform's binary
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue
    return None


def _in_the_transcript(path: str | None, key: str) -> str | None:
    if not (path and os.path.isfile(path)):
        return None
    try:
        with open(path, "rb") as file:
            start = file.read(4096).decode("utf-8", "replace")
    except OSError:
        return None
    return start.partition(f'"{key}":"')[2].partition('"')[0]
