"""What a git alias stands for, whether the command defines it or git's config does."""

from __future__ import annotations

import os
import shlex

from crosshook.runtime.effects.shell.launching import Launch
from crosshook.runtime.effects.shell.model import is_known, resolve
from crosshook.runtime.matching.spelling import on_disk, portable
from crosshook.runtime.store.repos import top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
    from crosshook.runtime.effects.shell.options import Options

_MAX_FOLDERS = 32


def launches(command: SimpleCommand, options: Options, walk: Walk) -> list[Launch]:
    """`options` are git's own, and their first operand is the alias."""
    name, *rest = options.operands
    folder = command.cwd
    for each in options.values("-C"):
        folder = resolve(each, folder, command.windows)
    key = f"alias.{name}=".lower()
    given = [each[len(key) :] for each in options.values("-c") if each.lower().startswith(key)]
    text = given[-1] if given else None if command.remote else _configured(folder, walk).get(name.lower())
    if not text:
        return []
    if text[0] == "!":  # git runs it in a shell, from the top of the repo
        top = top_of(on_disk(folder)) if is_known(folder) and not command.remote else None
        return [Launch(["git", *rest], text[1:] + ' "$@"', directory=portable(top) if top else folder)]
    try:
        words = shlex.split(text)
    except ValueError:  # git refuses it too
        return []
    return [Launch([*command.argv[: -len(options.operands)], *words, *rest])]


def _configured(folder: str, walk: Walk) -> dict[str, str]:
    if folder not in walk.git_aliases and len(walk.git_aliases) < _MAX_FOLDERS:
        from crosshook.runtime.store import asking_git

        place = on_disk(folder) if is_known(folder) and os.path.isdir(on_disk(folder)) else "."
        settings = (
            each.partition("\n") for each in asking_git.names(place, "config", "-z", "--get-regexp", "^alias[.]")
        )
        walk.git_aliases[folder] = {key.removeprefix("alias."): text for key, _, text in settings}
    return walk.git_aliases.get(folder, {})
