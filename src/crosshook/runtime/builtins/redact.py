"""Hides known key formats, and the values in the project's secret files, from what a tool gives the model."""

from __future__ import annotations

import os
import re

from crosshook.runtime.decision import Decision
from crosshook.runtime.matching.paths import PathList
from crosshook.runtime.secrets import in_text
from crosshook.runtime.secrets.files import has_secret_name
from crosshook.runtime.secrets.in_text import SECRET_NAMES
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

# At pre_tool it says nothing. Being a gate there, it keeps the tool from running when the launcher cannot.
EVENTS = ("pre_tool", "post_tool", "tool_failure")
TABLE = "guard"  # for `secret_paths`
WITHHOLDS = True

MAX_FOLDERS, MAX_DEPTH, MAX_FILE_BYTES = 2000, 3, 1 << 20
_SKIPPED = {".git", "node_modules", ".venv", "venv", "site-packages", "target", "dist", "build", "__pycache__"}
_SETTING = re.compile(r"""^\s*(?:export\s+|-\s+)?["']?([\w./:@-]+?)["']?\s*[=:]\s*(.+?),?\s*$""", re.M)
_SECRET_NAME = re.compile(SECRET_NAMES["setting"])
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^\s@]+)@")
_KEY_LINE = re.compile(r"^[A-Za-z0-9+/=]{32,}(?=\r?$)", re.M)
_RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{20,}")


def handle(event: Event, setup: HookSetup) -> Decision | None:
    output = event.output if event.event != "pre_tool" else None
    if not output:
        return None
    shown = output
    for secret in reversed([each for each in in_text.find(output) if each.certain]):
        shown = shown[: secret.start] + in_text.REDACTED + shown[secret.end :]
    for value in sorted(set(_project_values(setup)), key=len, reverse=True):
        shown = shown.replace(value, in_text.REDACTED)
    if shown == output:
        return None
    return Decision.transform(
        output=shown, reason="Secrets in this output were to be hidden.", evidence={"rule": "redact"}
    )


def _project_values(setup: HookSetup) -> Iterator[str]:
    for path in _secret_files(setup):
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES)
        yield from _values_in(saved_text(data))


def _values_in(text: str) -> Iterator[str]:
    """Not every setting: to hide `NODE_ENV=development` would hide that word everywhere."""
    yield from (password for password in _URL_PASSWORD.findall(text) if len(password) >= 6)
    yield from _KEY_LINE.findall(text)
    for name, written in _SETTING.findall(text):
        quote = written[0] if written[0] in "\"'" else ""
        value = written[1:].partition(quote)[0] if quote else re.split(r"\s+#", written)[0]
        is_plain = (
            len(value) < 6 or value.lower() in ("false", "enabled", "disabled") or value.startswith(("$", "/", "./"))
        )
        if not is_plain and (_SECRET_NAME.search(name) or _RANDOM_LOOKING.fullmatch(value)):
            yield value


def _secret_files(setup: HookSetup) -> Iterator[str]:
    named = PathList(setup.table.get("secret_paths", []), setup.root, gitignore=True)
    waiting = [(setup.root, "", 0)]
    for folder, prefix, depth in waiting:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            inside = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                if depth < MAX_DEPTH and entry.name not in _SKIPPED and len(waiting) < MAX_FOLDERS:
                    waiting.append((entry.path, f"{inside}/", depth + 1))
            elif entry.is_file() and (
                has_secret_name(f"/{inside.lower()}") or named.lists(entry.path, is_folder=False)
            ):
                yield from [entry.path] if os.access(entry.path, os.R_OK) else []
