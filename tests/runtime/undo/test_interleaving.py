"""Random calls, a person's edits, undos, parallel sessions and kills. For a longer run: CROSSHOOK_SEEDS=0:500."""

import os
import random
import shutil
import sys
import traceback

import pytest

from crosshook import testing
from crosshook.commands import undoing
from crosshook.runtime.builtins import undo as builtin
from crosshook.runtime.decision import Decision
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.engine.trace import Trace
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.undo import forgetting
from tests.support.undo import tree
from tests.support.windows import has_signals

pytestmark = has_signals

NAMES = ("a", "b", "d", "d/a", "d/e", "d/e/a", "f/a")
SEEDS = range(*map(int, os.environ.get("CROSSHOOK_SEEDS", "0:12").split(":")))


class World:
    def __init__(self, root, seed):
        self.root, self.random, self.count = root, random.Random(seed), 0
        self.open = {}  # by session
        self.owed = set()  # the contents that a call or an undo has destroyed, while they were kept

    def contents(self):
        return {held for _, held in tree(self.root).values() if isinstance(held, bytes)}

    def mutate(self):
        for name in self.random.sample(NAMES, 2):
            path, self.count = self.root / name, self.count + 1
            for folder in reversed(path.parents[: name.count("/")]):
                if not folder.is_dir():
                    folder.unlink(missing_ok=True)
                    folder.mkdir()
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
            kind = self.random.choice(["file", "file", "file", "link", "nothing"])
            if kind == "file":
                path.write_text(f"{self.count:06}")
                path.chmod(self.random.choice([0o644, 0o600, 0o755]))
            elif kind == "link":
                path.symlink_to(f"nowhere-{self.count}")

    def hook(self, name, session, call=None):
        event = testing.shell("make", event=name, cwd=str(self.root), session_id=session, tool_use_id=call)
        event.agent, event.native_event = (
            "claude_code",
            {"pre_tool": "PreToolUse", "stop": "Stop"}.get(name, "PostToolUse"),
        )
        setup = HookSetup({}, str(self.root))
        builtin.observe(event, setup)
        trace = Trace(event, [], Decision.allow())
        builtin.record(trace, setup)
        assert not trace.notices

    def survives(self, work):
        """Runs it in a fork, which may be killed at some file operation."""
        left = [self.random.randrange(1, 60) if self.random.random() < 0.25 else -1]
        if not (child := os.fork()):

            def count(event, _):
                left[0] -= event == "open" or event.startswith("os.")
                if left[0] == 0:
                    os._exit(9)

            try:
                sys.addaudithook(count)
                work()
            except CrosshookError:
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        return status == 0

    def act(self):
        session, what = self.random.choice("xy"), self.random.choice(["call", "call", "end", "person", "undo", "stop"])
        before = self.contents()
        if what == "call" and self.survives(lambda: self.hook("pre_tool", session, f"t{self.count}")):
            self.open[session] = f"t{self.count}"
            self.mutate()
            self.owed |= before - self.contents()
        elif what == "end" and session in self.open:
            self.survives(lambda: self.hook("post_tool", session, self.open[session]))
            del self.open[session]
        elif what == "person":
            self.mutate()
        elif what == "stop":
            self.survives(lambda: self.hook("stop", session))
        elif what == "undo":
            how = self.random.choice(
                [{}, {"turn": True}, {"session": session}, {"step": str(self.random.randint(1, 9))}]
            )
            force = self.random.random() < 0.4
            self.survives(lambda: undoing.undo(str(self.root), **how, force=force))
            self.owed |= before - self.contents()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_kept_byte_is_lost(project, seed):
    world = World(project.root, seed)
    with project.entered():
        for _ in range(40):
            world.act()
        found = world.contents()
        with undoing.journal_of(str(project.root)) as journal:
            forgetting.collect(journal.store)
            steps = [step["id"] for step in journal.store.steps()]
        # Whatever was destroyed can be had back by the command itself.
        for step in steps:
            shutil.rmtree(project.root)
            project.root.mkdir()
            undoing.undo(str(project.root), str(step), force=True)
            found |= world.contents()
    assert steps and world.owed <= found


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_every_step_gives_each_earlier_tree_and_redoing_each_later_one(project, seed):
    world, trees, undos = World(project.root, seed), [], []

    def files():
        return {name: held for name, held in tree(project.root).items() if held[1] is not None}

    with project.entered():
        world.mutate()
        for number in range(8):
            before = files()
            world.hook("pre_tool", "x", f"t{number}")
            world.mutate()
            world.hook("post_tool", "x", f"t{number}")
            trees += [(before, files())] * (before != files())
        for before, _ in reversed(trees):
            undos.append(undoing.undo(str(project.root)))
            assert files() == before and not undos[-1].left
        for (_, after), undone in zip(trees, reversed(undos), strict=True):
            undoing.undo(str(project.root), str(undone.step))
            assert files() == after
