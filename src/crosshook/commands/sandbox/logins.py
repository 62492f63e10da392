"""Finds the keys and logins in the home folder, by the names that the guard knows."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from crosshook.commands.sandbox.mounts import real
from crosshook.config.scope import home_path
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.secrets.files import has_secret_name, holds_key, original
from crosshook.runtime.secrets.logins import has_a_logins_name, is_of_a_store, usual_logins

DEPTH, MOST_NAMES = 4, 50_000
_MOST_IN_A_FOLDER = 2000  # a larger one is a cache or a photo album, and would use up the search
_NAMED_BY = (
    "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "NETRC", "PGPASSFILE",
    "SOPS_AGE_KEY_FILE",
)  # fmt: skip
_MOVED_BY = {
    "CARGO_HOME": "~/.cargo",
    "CLOUDSDK_CONFIG": "~/.config/gcloud",
    "DOCKER_CONFIG": "~/.docker",
    "GH_CONFIG_DIR": "~/.config/gh",
    "GNUPGHOME": "~/.gnupg",
    "XDG_DATA_HOME": "~/.local/share",
}


def expected() -> list[Path]:
    """Where logins usually are. They need not exist: one may be made while the run lasts."""
    named = [each for name in _NAMED_BY for each in os.environ.get(name, "").split(os.pathsep) if os.path.isabs(each)]
    usual = [home_path(each, moves) for each in usual_logins() for moves in ({}, _MOVED_BY)]
    return [*map(Path, named), *usual, *(Path(os.path.expanduser(each)) for each in usual_logins())]


def found(apart_from: Collection[Path]) -> Iterator[Path]:
    """The nearest first."""
    home = real(Path.home())
    waiting, room = deque([(str(home), 1)]), MOST_NAMES
    while waiting and room > 0:
        folder, depth = waiting.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        room -= min(len(entries), _MOST_IN_A_FOLDER)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if _holds_a_secret(entry.path, f"{home}/.") and os.path.isfile(entry.path):
                    yield Path(entry.path)
            elif depth < DEPTH and len(entries) <= _MOST_IN_A_FOLDER and Path(entry.path) not in apart_from:
                is_bulky = depth > 1 and entry.name in (*GENERATED, ".git")
                waiting += [] if is_bulky else [(entry.path, depth + 1)]


def _holds_a_secret(path: str, dot_folders: str) -> bool:
    lowered = original(path.lower())
    is_a_login = path.startswith(dot_folders) and (has_a_logins_name(lowered) or is_of_a_store(lowered))
    return is_a_login or has_secret_name(lowered) or holds_key(path)
