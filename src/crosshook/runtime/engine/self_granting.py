"""Keeps an agent from allowing its own calls, whichever hooks are wired."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.model import shown
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.store import answers
from crosshook.runtime.store.folders import SANDBOXES, state_home
from crosshook.runtime.store.repos import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.call_effects import Effects

_AS_WORDS = str.maketrans(",;()[]", "      ", "\"'")
_ONLY_MENTION = ("echo", "printf", "grep", "rg", "git", "gh", "Write-Output", "Write-Host", "Select-String")
_READ_ONLY_FLAGS = {"--list", "--help", "-h"}


def grants_itself(effects: Effects) -> bool:
    """Whether a call runs `crosshook allow`, or writes to the store of answers."""
    for command in effects.commands:
        # `script -c`, `expect` and their like take the command as one argument, and give it a terminal.
        words = [os.path.basename(shown(command.name)), *shown(" ".join(command.args)).translate(_AS_WORDS).split()]
        at = next((n for n, word in enumerate(words[:-1]) if _names_us(word) and words[n + 1] == "allow"), None)
        runs_it = at == 0 or (at is not None and words[0] not in _ONLY_MENTION)
        if runs_it and not _READ_ONLY_FLAGS.intersection(words):
            return True
    stores = (answers.folder(), os.path.join(state_home(), SANDBOXES))
    return any(
        any(is_inside(path, store) for store in stores) or os.path.realpath(path) == os.path.realpath(state_home())
        for path in map(on_disk, effects.written())
    )


def note_ids_passed_on(text: str, effects: Effects | None = None) -> None:
    """An id that the agent hands to a tool, or a hook to the agent, may come back as a prompt. That is no reply."""
    text += " ".join(shown(word) for command in effects.commands for word in command.args) if effects else ""
    text = "".join(character for character in text.lower() if character.isalnum()) if len(text) < 100_000 else text
    for stop_id in {name.partition(".")[0] for name in answers.names() if name.endswith(".stop")}:
        if stop_id in text:
            answers.mark(f"{stop_id}.passed-on")


def _names_us(word: str) -> bool:
    return os.path.basename(word).lower().partition(".")[0].partition("@")[0] == "crosshook"
