"""Runs an agent's own interface in a terminal (tmux), so that a test can read the screen and type as a person does."""

import contextlib
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from crosshook.rig.box import Box
from crosshook.rig.model import Aside, Model
from crosshook.rig.network import Network
from crosshook.rig.recipe import Interface, Options
from crosshook.rig.script import Request, Say, Step
from crosshook.runtime.errors import CrosshookError

_PATIENCE_SECONDS = 120
_RESEND_SECONDS = 5
# Tall enough that nothing scrolls away. The server stays after the agent, so that its last words can be read.
_START = (
    'tmux=$1 socket=$2; shift 2; "$tmux" -u -S "$socket" -f /dev/null start-server \\; set -g remain-on-exit on \\; '
    'new-session -d -x 200 -y 200 "$@" && read -r _'
)


def terminal_fault(box: Box) -> str | None:
    """Why this agent cannot be run at a terminal here, or None where it can."""
    if box.recipe.interface is None:
        return f"the rig does not know the interface of {box.agent}"
    return None if shutil.which("tmux") else "running an agent at a terminal needs tmux on PATH"


class Terminal:
    """One session. Every method waits for what it needs, and raises with the screen if that never comes."""

    def __init__(self, box: Box, tmux: list[str], model: Model, interface: Interface) -> None:
        self._box, self._tmux, self.model, self._interface = box, tmux, model, interface
        self._turns = 0

    def screen(self) -> str:
        return self._box.execute([*self._tmux, "capture-pane", "-p", "-J", "-S", "-"]).stdout.rstrip()

    def shows(self, text: str) -> bool:
        """Whether the text is on the screen, however it was wrapped or framed."""
        return _unwrapped(text) in _unwrapped(self.screen())

    def wait_for(self, text: str) -> None:
        self.wait_until(lambda: self.shows(text), repr(text))

    def wait_until(self, holds: Callable[[], object], what: str) -> None:
        if not _comes_true(lambda: holds() or self._has_ended(), _PATIENCE_SECONDS) or self._has_ended():
            raise CrosshookError(f"waited in vain for {what}. The screen of {self._box.agent}:\n{self.screen()}")

    def is_asking(self) -> bool:
        return bool(re.search(self._interface.asking, self.screen()))

    def say(self, prompt: str, steps: Iterable[Step] = ()) -> bool:
        """Types a prompt, at which the model takes `steps`. True if the agent then asks, False if the turn ends."""
        self._turns += 1
        self.wait_until(self._is_idle, "the agent to take a prompt")
        self.model.steps.clear()
        self.model.steps.extend([*steps, Say(self._last_words)])
        before, heard = _unwrapped(self.screen()).count(_unwrapped(prompt)), len(self.model.requests)
        self._keys("-l", "--", prompt)
        self.wait_until(lambda: _unwrapped(self.screen()).count(_unwrapped(prompt)) > before, "the typed prompt")
        self._press("Enter", lambda: any(each.is_turn for each in self.model.requests[heard:]))
        return self.settle()

    def settle(self) -> bool:
        """Waits for a question (True) or for the end of the turn (False)."""
        self.wait_until(lambda: self.is_asking() or self.shows(self._last_words), "a question or the turn's end")
        return not self.shows(self._last_words)

    def answer(self, yes: bool) -> None:
        """Answers the one question of this turn, and waits until the agent is idle."""
        self._press("Enter" if yes else "Escape", lambda: not self.is_asking())
        if yes:
            self.wait_for(self._last_words)
        self.wait_until(self._is_idle, "the agent to be idle")

    @property
    def _last_words(self) -> str:
        return f"Turn {self._turns} is over."

    def _has_ended(self) -> bool:
        return self._box.execute([*self._tmux, "display-message", "-p", "#{pane_dead}"]).stdout.strip() == "1"

    def _is_idle(self) -> bool:
        screen, known = self.screen(), self._interface
        return bool(re.search(known.ready, screen)) and not re.search(f"{known.busy}|{known.asking}", screen)

    def _press(self, key: str, taken: Callable[[], bool]) -> None:
        """Agents drop a key that comes right after a paste or a new dialog, so it is pressed until it is taken."""

        def press() -> bool:
            time.sleep(0.3)
            if not taken():
                self._keys(key)
            return _comes_true(taken, _RESEND_SECONDS)

        self.wait_until(press, f"{key} to be taken")

    def _keys(self, *keys: str) -> None:
        self._box.execute([*self._tmux, "send-keys", *keys], check=True)


@contextlib.contextmanager
def at_a_terminal(box: Box, args: Sequence[str] = (), aside: Aside | None = None) -> Iterator[Terminal]:
    """Starts the agent in its default mode, as for a person who has been through its first-run screens."""
    recipe, program = box.recipe, shutil.which("tmux")
    if recipe.interface is None or program is None:
        raise CrosshookError(str(terminal_fault(box)))
    socket = str(box.root / "tmux")
    with Network() as network, (box.root / "output").open("wb") as log:
        launch = recipe.prepare_terminal(box, Options(network.url, "", box.repo, False, True, recipe.model, None))
        driver = ("/bin/sh", "-c", _START, "sh", program, socket)
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
        with (
            box.started([*launch.args, *args], network, launch.env, driver, cwd=box.repo, **streams),
            Model(
                network.listener, (), lambda request: _title(request) or (aside(request) if aside else None)
            ) as model,
        ):
            try:
                yield Terminal(box, [program, "-u", "-S", socket], model, recipe.interface)
            finally:
                box.execute([program, "-S", socket, "kill-server"])


def _title(request: Request) -> Say | None:
    """Codex asks for the session's title with all its tools on offer, which would take a step of the script."""
    return Say('{"title": "Session"}') if "format" in (request.body.get("text") or {}) else None


def _comes_true(holds: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.15)
    return True


def _unwrapped(text: str) -> str:
    return re.sub(r"[\s\u2500-\u259f]", "", text)
