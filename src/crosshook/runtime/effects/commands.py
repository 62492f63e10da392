"""`Event.commands`."""

from __future__ import annotations

from crosshook.runtime.command import Command
from crosshook.runtime.effects.shell.unknown import shown
from crosshook.runtime.effects.survey import Survey
from crosshook.runtime.matching.spelling import on_disk


def commands_of(text: str, folder: str | None, shell: str | None = None) -> list[Command]:
    """Wrappers are listed too, each before what it runs. So is what a one-liner plainly starts."""
    survey = Survey(folder or ".")
    survey.shell(text, folder or ".", shell)
    return [Command(shown(each.name), map(shown, each.args), on_disk(shown(each.cwd))) for each in survey.commands]
