"""Follows the `cd`s of an agent whose shell keeps its folder from call to call, and whose payloads do not say so."""

import os

from crosshook.runtime import fastjson
from crosshook.runtime.checksum import checksum
from crosshook.runtime.codec import tools
from crosshook.runtime.codec.call import Call
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.store.folders import forget_old_files, make_private_folder, replace_text, state_folder


class KeptFolder:
    """A session's record is the last call's id, the folder before it, the one after it, and whether it was denied.

    The user's and the project's launchers both see each call, and so does its post_tool: hence the folder before.
    """

    def __init__(self, call: Call) -> None:
        self._start = call.text("cwd") or "."
        self._folder = os.path.join(state_folder(self._start), "folders")
        self._id, session = call.text("tool_use_id"), call.text("session_id")
        self._denied = False
        self._path = os.path.join(self._folder, checksum(ascii((call.dialect.agent, session)).encode()))
        try:
            if session is None:  # a call made by the session's own code, which has just been recorded
                self._path = max(os.scandir(self._folder), key=lambda entry: entry.stat().st_mtime_ns).path
            last, before, after, denied = fastjson.load_file(self._path)
        except (OSError, ValueError, TypeError):
            last, before, after, denied = None, self._start, self._start, False
        same = self._id is not None and last == self._id
        self._denied = same and denied
        self.folder: str = before if same or not os.path.isdir(after) else after  # a cd to nowhere fails
        self.call = call.overriding(folder=self.folder)

    def remember(self, denied: bool) -> None:
        call = self.call
        spec, arguments = call.tool_spec(), call.arguments()
        if call.event_name != "pre_tool" or spec["kind"] != "shell":
            return
        from crosshook.runtime.effects.shell.model import is_known
        from crosshook.runtime.effects.shell.walk import walk

        denied = denied or self._denied
        after = self.folder
        if not denied and "language" not in spec and not (isinstance(arguments, dict) and arguments.get("background")):
            after = walk(tools.command(spec, arguments) or "", tools.workdir(call)).last_folder
        record = [self._id, self.folder, on_disk(after) if is_known(after) else self._start, denied]
        try:
            make_private_folder(self._folder)
            if not os.path.exists(self._path):
                forget_old_files(self._folder)
            replace_text(self._path, fastjson.dumps(record))
        except OSError:
            pass  # with no state folder, each call is judged from where the agent was started
