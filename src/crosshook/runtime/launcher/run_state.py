"""What the runs of one call's hooks share."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.hooklist import HookList
    from crosshook.runtime.launcher.foreign import ForeignRun

CLEAN_MODULES = frozenset((*sys.modules, "_json"))  # those that were loaded before any hook ran


class RunState:
    """`ends_at` is by `time.monotonic`.

    In a `trial`, built-ins store and send nothing, and `printed` holds a broken hook's traceback too.
    """

    def __init__(
        self, hooks: HookList, ends_at: float = float("inf"), *, trial: bool = False, payload_size: int = 0
    ) -> None:
        self.hooks = hooks
        self.ends_at = ends_at
        self.trial = trial
        self.payload_size = payload_size
        self.printed = ""
        self.due: list[CompiledHook] = []  # of these, the scripts that their agent runs side by side are so run
        self.foreign: dict[str, ForeignRun] = {}  # each such script's last run

    def folder_for(self, call: Call) -> str:
        """Where the hooks run."""
        return self.hooks.project_of(call) if self.hooks.is_carried else self.hooks.base

    def variables_for(self, call: Call, folder: str) -> dict[str, str]:
        return {"PWD": folder, "CROSSHOOK_AGENT": call.dialect.agent}
