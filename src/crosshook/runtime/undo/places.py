"""Where a project's store lies, and what can be told of it without opening it."""

from __future__ import annotations

import os

from crosshook.runtime.store.folders import state_folder, state_home
from crosshook.runtime.store.repos import is_inside

NAME = "undo"
DATABASE, SIZE = "steps.db", "size"
WAITING = "waiting"  # is there while a call is open, or a model is still to be told something
FAULT = "fault"  # holds why the last snapshot failed


def folder_of(root: str) -> str:
    return os.path.join(state_folder(root), NAME)


def exists(root: str) -> bool:
    return os.path.exists(os.path.join(folder_of(root), DATABASE))


def project_at(folder: str) -> str | None:
    """The nearest one, upwards, that has a store. Nothing need be left of it."""
    folder = os.path.realpath(folder)
    while not exists(folder):
        if folder == os.path.dirname(folder) or os.path.exists(os.path.join(folder, ".crosshook")):
            return None
        folder = os.path.dirname(folder)
    return folder


def every_store() -> list[str]:
    names = os.listdir(state_home()) if os.path.isdir(state_home()) else []
    return [folder for name in names if os.path.isdir(folder := os.path.join(state_home(), name, NAME))]


def is_in_a_store(path: str) -> bool:
    """A glob counts for the project's folder, and for the store's own."""
    if not is_inside(path, state_home()):
        return False
    steps = os.path.normcase(os.path.relpath(os.path.realpath(path), os.path.realpath(state_home()))).split(os.sep)
    return len(steps) > 1 and (steps[1] == NAME or "*" in steps[1])


def unfit(root: str) -> str | None:
    """Why a folder cannot be a project."""
    if is_inside(os.path.expanduser("~"), root) or os.path.dirname(os.path.realpath(root)) == os.path.realpath(root):
        return f"{root} is a home folder or lies above one"
    return f"{root} holds the state folder" if is_inside(state_home(), root) else None


def fault_of(root: str) -> str | None:
    try:
        with open(os.path.join(folder_of(root), FAULT), encoding="utf-8") as file:
            return unfit(root) or file.read() or "the disk is full"
    except OSError:
        return unfit(root)
