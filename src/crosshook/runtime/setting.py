"""What a built-in handler knows besides the event."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Setting:
    """
    table      its table from crosshook.toml; empty when there is none
    root       the project that the agent is working in
    scope      project, user or plugin: whose crosshook.toml wired it
    base       the folder of that crosshook.toml, which paths in the table are relative to
    protected  the agents' hook, permission and sandbox files, and folders (ending in "/"). Home's begin "~/"
    scripts    absolute paths of the handler scripts wired beside it
    events     the events that its hook is wired for
    seconds    its hook's timeout
    trial      true under `try`, `doctor` and `verify`: judge as usual, but store and send nothing
    """

    __slots__ = ("base", "events", "protected", "root", "scope", "scripts", "seconds", "table", "trial")

    def __init__(
        self,
        table: dict[str, Any],
        root: str,
        *,
        scope: str = "project",
        base: str | None = None,
        protected: Sequence[str] = (),
        scripts: Sequence[str] = (),
        events: Sequence[str] = (),
        seconds: float = 10,
        trial: bool = False,
    ) -> None:
        self.table = table
        self.root = root
        self.scope = scope
        self.base = base or root
        self.protected = protected
        self.scripts = scripts
        self.events = events
        self.seconds = seconds
        self.trial = trial

    @property
    def state_folder(self) -> str:
        """This project's own folder outside the repo. It may not exist yet."""
        return state.state_folder(self.root)

    def project_table(self, name: str) -> dict[str, Any]:
        """The project's own table, for a user's or a plugin's hook. It is untrusted: use it only to tighten."""
        if self.scope == "project":
            return {}
        try:
            table = fastjson.load_file(os.path.join(self.root, ".crosshook", "hooks.json"))["tables"][name]
        except (OSError, ValueError, LookupError, TypeError):
            return {}
        return table if isinstance(table, dict) else {}
