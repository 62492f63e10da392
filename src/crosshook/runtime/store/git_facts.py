"""A checkout's origin and branch, from git's files, since starting git would take longer than the whole call."""

from __future__ import annotations

import os

from crosshook.runtime.store.repos import git_folder, own_git_folder, top_of

_HEADS = "ref: refs/heads/"
_ORIGIN = ('remote "origin"', "remote.origin")


def branch_of(root: str) -> str | None:
    """None for a detached head, and in the reftable format, whose HEAD names no real branch."""
    top = top_of(root)
    try:
        head = _text(os.path.join(own_git_folder(top), "HEAD")).strip() if top else ""
    except (OSError, ValueError):
        return None
    return head[len(_HEADS) :] if head.startswith(_HEADS) and head != f"{_HEADS}.invalid" else None


def origin_of(root: str) -> str | None:
    """Without credentials."""
    folder, is_origin = git_folder(root), False
    try:
        lines = _text(os.path.join(folder, "config")).splitlines() if folder else []
    except (OSError, ValueError):
        return None
    for line in map(str.strip, lines):
        if line.startswith("["):
            section, _, line = line[1:].partition("]")
            is_origin = section[:6].lower() + section[6:] in _ORIGIN
        key, _, value = line.partition("=")
        if is_origin and key.strip().lower() == "url":
            return without_credentials(_unquoted(value)) or None
    return None


def without_credentials(address: str) -> str:
    """A token may stand as the user, as the password or in the query. The user `git` is everyone's."""
    scheme, slashes, rest = address.rpartition("://")
    login, at, place = rest.rpartition("@")
    if not slashes and ":" not in place:
        return address  # a folder
    is_in_the_path = "/" in login and ":" not in login and "@" not in login
    kept = rest if not at or login == "git" or is_in_the_path else place
    return scheme.rpartition("::")[2] + slashes + kept.partition("?")[0].partition("#")[0]


def _unquoted(value: str) -> str:
    kept, is_quoted, characters = [], False, iter(value)
    for character in characters:
        if character in "#;" and not is_quoted:
            break
        if character == '"':
            is_quoted = not is_quoted
        else:
            kept.append(next(characters, "") if character == "\\" else character)
    return "".join(kept).strip()


def _text(path: str) -> str:
    with open(path, "rb") as file:
        return file.read(1 << 20).decode("utf-8", "replace").removeprefix("\ufeff")
