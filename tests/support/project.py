"""A throwaway repo and HOME, in which the installed commands are run as an agent would run them."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from crosshook import testing
from crosshook.adapters.registry import agent
from crosshook.cli.main import main
from crosshook.config import Scope
from crosshook.evidence import trying

KEY_HANDLER = """\
from crosshook import run, Decision

def handler(event):
    if event.event == "pre_tool" and "AKIA" in (event.content or ""):
        return Decision.deny("no AWS keys in files")
    return Decision.allow()

run(handler)
"""


def handler(body):
    """A script whose handler has this body."""
    lines = "\n".join(f"    {line}" for line in body.splitlines())
    return f"import os, sys\nfrom crosshook import run, Decision\ndef handler(event):\n{lines}\nrun(handler)\n"


def files_in(folder):
    """Each file's bytes, mode and link target, and each folder."""
    paths = [path for path in sorted(folder.rglob("*")) if ".git" not in path.relative_to(folder).parts]
    return {
        str(path.relative_to(folder)): (
            path.read_bytes() if path.is_file() else None,
            path.lstat().st_mode,
            path.is_symlink() and os.readlink(path),
        )
        for path in paths
    }


class Project:
    """Its PATH holds `sh` and a `python3` with no packages. CROSSHOOK_TEST_PYTHON picks that interpreter."""

    def __init__(self, base, name="project"):
        self.base = base = Path(base).resolve()
        self.root, self.home, self.bin = base / name, base / "home", base / "python/bin"
        for folder in (self.root / ".git", self.home, self.bin):
            folder.mkdir(parents=True, exist_ok=True)
        python = Path(os.environ.get("CROSSHOOK_TEST_PYTHON") or sys._base_executable).resolve()
        if not (self.bin / "sh").exists():
            (self.bin / "python3").symlink_to(python)
            (self.bin / "sh").symlink_to(shutil.which("sh"))
            (self.bin.parent / "pyvenv.cfg").write_text(
                f"home = {python.parent}\ninclude-system-site-packages = false\n"
            )
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "XDG_CACHE_HOME": str(base / "cache")}
        self.env["COLUMNS"] = "10000"  # so that a test finds a phrase on one line

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    @contextlib.contextmanager
    def entered(self, cwd=""):
        with mock.patch.dict(os.environ, self.env, clear=True), contextlib.chdir(self.root / cwd):
            yield

    def cli(self, *args, cwd="", code=0):
        out, err = io.StringIO(), io.StringIO()
        with self.entered(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = main([str(arg) for arg in args])
            except SystemExit as stop:
                status = stop.code
        assert code in (None, status), f"exit {status}\n{out.getvalue()}{err.getvalue()}"
        return SimpleNamespace(code=status, out=out.getvalue(), err=err.getvalue())

    def install(self, agents, source=KEY_HANDLER, *args, name="my_handler"):
        self.put(f"{name}.py", source)
        return self.cli("install", agents, f"python3 {name}.py", *args)

    def command(self, agent_id, native, user=False):
        with self.entered():
            found = trying.installed(agent(agent_id), native, Scope.home() if user else Scope(self.root))
        assert found, f"{agent_id} has no entry for {native}"
        return found.command

    def run(self, command, stdin, *, cwd="", env=None, shell=("sh", "-c")):
        data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        environment = {**self.env, **(env or {})}
        done = subprocess.run([*shell, command], input=data, capture_output=True, cwd=self.root / cwd, env=environment)
        return SimpleNamespace(code=done.returncode, out=done.stdout.decode(), err=done.stderr.decode())

    def send(self, agent_id, native, stdin, *, entry=None, user=False, cwd="", **options):
        """What `agent_id` makes of the reply. `entry` is (agent, native event) when it runs another's entry."""
        command = self.command(*(entry or (agent_id, native)), user)
        if not (user or options or (self.base / "cache/crosshook").exists()):
            self._compile_runtime()
        done = self.run(command, stdin, cwd=".agents" if ".crosshook/entries/" in command else cwd, **options)
        decision = testing.read_reply(agent_id, native, done.out, done.err, done.code)
        return SimpleNamespace(**vars(done), outcome=decision.outcome, reason=decision.reason or "", decision=decision)

    def _compile_runtime(self):
        """Nearly every real call follows an earlier one, and so starts another way than the first."""
        folder = self.root / ".crosshook"
        arguments = ["-BES", folder / "launch.py", "nobody", "nothing", "hooks"]
        with contextlib.suppress(OSError):
            subprocess.run([self.bin / "python3", *arguments], input=b"", capture_output=True, env=self.env)

    def fire(self, agent_id, event, **options):
        event.cwd = os.path.normpath(self.root / options.get("cwd", ""))
        return self.send(agent_id, *testing.payload_for(event, agent_id), **options)
