"""What a handler's process is started with, and what came of it."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson
from crosshook.runtime.decision import DENY, Decision, combine
from crosshook.runtime.engine.hooklist import POLICY
from crosshook.runtime.event import STATE_DIR
from crosshook.runtime.failure import Failure
from crosshook.runtime.store.memory import make

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.event import Event


class Job:
    """`variables` are added to the environment. `runtime` is the folder that holds crosshook.py."""

    __slots__ = ("event", "folder", "hook", "import_path", "runtime", "seconds", "trial", "variables")

    def __init__(
        self,
        hook: CompiledHook,
        event: Event,
        folder: str,
        seconds: float,
        variables: dict[str, str],
        import_path: list[str],
        runtime: str,
        trial: bool,
    ) -> None:
        self.hook = hook
        self.event = event
        self.folder = folder
        self.seconds = seconds
        self.variables = variables
        self.import_path = import_path
        self.runtime = runtime
        self.trial = trial

    def line(self) -> str:
        """The Event, as a handler in any language reads it."""
        try:
            folder: str | None = make(self.variables[STATE_DIR])
        except OSError:  # only a handler that uses it then breaks
            folder = None
        return fastjson.dumps({**self.event.to_dict(), "state_dir": folder}) + "\n"


class Output:
    """`status` is None if it had to be killed. A forked script also reports its answers, and its own failure."""

    __slots__ = ("answers", "failure", "status", "stderr", "stdout")

    def __init__(self, status: int | None = None, stdout: str = "", stderr: str = "") -> None:
        self.status = status
        self.stdout = stdout
        self.stderr = stderr
        self.answers: list[Decision] = []
        self.failure: str | None = None

    def printed(self, trial: bool) -> str:
        """What may be passed on. Outside a trial that is no traceback, whose message may quote a secret."""
        return self.stdout + self.stderr if self.answers else self.stderr if trial else ""

    def decision(self, script: str | None) -> Decision:
        """Raises Failure if it gave none."""
        answer = combine(self.answers)
        if not self.answers and self.status != 0 and '"deny"' in self.stdout:
            from crosshook.runtime.launcher.printed_answers import answer_of_run

            answer = answer_of_run(self.stdout)
        if answer.outcome == DENY:  # it stands, whatever became of the script afterwards
            return answer
        if self.failure or self.status is None:
            raise Failure(self.failure or "passed its timeout")
        if self.answers and self.status == 0:
            return answer
        from crosshook.runtime.launcher.printed_answers import printed_answer

        return printed_answer(self.status, self.stdout, self.stderr, script)


def relocated(hook: CompiledHook, base: str) -> CompiledHook:
    """The hook with its own paths made absolute."""
    hook = hook.copy()
    if "file" in hook:
        hook["file"] = os.path.join(base, hook["file"])
    if "arguments" in hook:
        hook["arguments"] = [word.replace(f"${POLICY}", base) for word in hook["arguments"]]
    return hook


def search_path(base: str) -> str:
    """In place of the user's PATH: the administrator's own `bin`, this Python's folder, and the system's."""
    windows = ["C:\\Windows\\System32", "C:\\Windows", "C:\\Program Files\\Git\\bin", "C:\\Program Files\\nodejs"]
    system = windows if os.name == "nt" else ["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"]
    return os.pathsep.join([os.path.join(base, "bin"), os.path.dirname(sys.executable), *system])
