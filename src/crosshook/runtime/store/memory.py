"""What a session's rules and handlers remember. A trial's memory lies in a folder that the command line names."""

from __future__ import annotations

import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.checksum import checksum
from crosshook.runtime.store.folders import KEPT_SECONDS, make_private_folder, replace_text, state_folder
from crosshook.runtime.store.repos import main_checkout

TRIAL_STATE = "CROSSHOOK_TRIAL_STATE"  # one agent's, in one trial session
TRIAL_RUNS = "CROSSHOOK_TRIAL_RUNS"  # shared by all agents of one trial, so that a command runs once
SESSIONS, PASSES = "sessions-1", "tests"


def guarded_folders(root: str) -> list[str]:
    """Those that no call may change."""
    return [_sessions_of(root), os.path.join(state_folder(root), PASSES)]


def _sessions_of(root: str) -> str:
    return os.path.join(state_folder(main_checkout(root)), SESSIONS)


class Memory:
    """A fact is a file, so calls at the same moment cannot spoil it. A repo's worktrees share a session's memory."""

    def __init__(self, root: str, agent: str, session: str | None) -> None:
        self._sessions = os.environ.get(TRIAL_STATE) or _sessions_of(root)
        self._folder = os.path.join(self._sessions, checksum(ascii((agent, session)).encode()))

    def folder_for(self, owner: str) -> str:
        """It may not exist yet: see `make`."""
        return os.path.join(self._folder, checksum(ascii(owner).encode()))

    def note(self, kind: str, text: str) -> None:
        name = checksum(ascii(text).encode())
        replace_text(os.path.join(make(self.folder_for(kind)), name), fastjson.dumps(text))

    def texts(self, kind: str, *, forget: bool = False) -> list[str]:
        folder, found = self.folder_for(kind), []
        for name in sorted(os.listdir(folder)) if os.path.lexists(folder) else ():
            try:
                found += [] if "." in name else [fastjson.load_file(os.path.join(folder, name))]  # that is half written
                if forget and "." not in name:
                    os.unlink(os.path.join(folder, name))
            except FileNotFoundError:  # another call has taken it
                continue
        return found


def make(folder: str) -> str:
    """One owner's folder in a session's. A new session clears away those that have long been unused."""
    session = os.path.dirname(folder)
    if not os.path.isdir(session):
        make_private_folder(os.path.dirname(session))
        os.makedirs(session, 0o700, exist_ok=True)
        _forget_old_sessions(os.path.dirname(session))
    os.makedirs(folder, 0o700, exist_ok=True)
    os.utime(session)
    return folder


def _forget_old_sessions(sessions: str) -> None:
    for entry in os.scandir(sessions):
        try:
            if time.time() - entry.stat().st_mtime > KEPT_SECONDS:
                import shutil

                shutil.rmtree(entry.path)
        except OSError:
            continue
