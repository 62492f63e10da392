"""Notes in a project's state folder where that project lies, since the folder's name cannot be turned back."""

import os

from crosshook.runtime.store.folders import make_private_folder, not_through_a_link, state_folder

ROOT_FILE = "root-1"


def note_root(root: str) -> None:
    """Only `--all-repos` reads it, so a disk that cannot take it is no news to the user."""
    path = os.path.join(state_folder(root), ROOT_FILE)
    try:
        if os.access(path, os.F_OK) and os.stat(path).st_size:
            return
        make_private_folder(os.path.dirname(path))
        with open(path, "wb", opener=not_through_a_link) as file:
            file.write(os.fsencode(os.path.realpath(root)))
    except (OSError, ValueError):
        return
