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

import pytest

from crosshook import testing
from crosshook.adapters.registry import agent
from crosshook.cli.main import main
from crosshook.config import Scope
from crosshook.evidence import trying
from crosshook.outputs.wiring.entries import argv_of
from crosshook.outputs.wiring.runtime_file import sealed
from crosshook.runtime.failure import NEEDS_BASH, NeedsBash
from crosshook.runtime.launcher.pipes import REPLY
from tests.support import windows
from tests.support.windows import WINDOWS

_WANT_OF_SH = (NEEDS_BASH, "its entry needs sh", "its entry is for sh")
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


def edit_the_runtime(root, old, new):
    parts = [path for path in Path(root).glob(".crosshook/runtime-*.txt") if old in path.read_text("utf-8")]
    assert parts
    for path in parts:
        path.write_bytes(sealed(path.read_bytes().rpartition(b"#: end ")[0].replace(old.encode(), new.encode())))


def _holds(path, text):
    return path.is_file() and text in path.read_bytes()


class Project:
    """Its PATH holds `sh` and a `python3` with no packages. CROSSHOOK_TEST_PYTHON picks that interpreter."""

    relies_on_sh = True  # its hooks or its agents may need one

    def __init__(self, base, name="project"):
        self.base = base = Path(base).resolve()
        self.root, self.home, self.bin = base / name, base / "home", base / "python/bin"
        for folder in (self.root / ".git/info", self.home, self.bin):
            folder.mkdir(parents=True, exist_ok=True)
        python = Path(os.environ.get("CROSSHOOK_TEST_PYTHON") or sys._base_executable).resolve()
        self.python = python
        if not (WINDOWS or (self.bin / "sh").exists()):
            (self.bin / "python3").symlink_to(python)
            (self.bin / "sh").symlink_to(shutil.which("sh"))
            (self.bin.parent / "pyvenv.cfg").write_text(
                f"home = {python.parent}\ninclude-system-site-packages = false\n"
            )
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "XDG_CACHE_HOME": str(base / "cache")}
        self.env["COLUMNS"] = "10000"  # so that a test finds a phrase on one line
        self.env["HOMEBREW_PREFIX"] = str(base / "brew")  # so that the machine's own Pythons are not found
        if WINDOWS:
            self.env |= windows.environment(self.home, base / "temp")
            self.env["PATH"] = f"{self.bin};{self.env['PATH']}"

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
        self._skip_for_want_of_sh(out.getvalue())
        assert code in (None, status), f"exit {status}\n{out.getvalue()}{err.getvalue()}"
        return SimpleNamespace(code=status, out=out.getvalue(), err=err.getvalue())

    def install(self, agents, source=KEY_HANDLER, *args, name="my_handler"):
        self.put(f"{name}.py", source)
        return self.cli("install", agents, f"python3 {name}.py", *args)

    def command(self, agent_id, native, user=False):
        return self.entry(agent_id, native, user).command

    def entry(self, agent_id, native, user=False):
        with self.entered():
            found = trying.installed(agent(agent_id), native, Scope.home() if user else Scope(self.root))
        assert found, f"{agent_id} has no entry for {native}"
        return found

    def run(self, command, stdin, *, cwd="", env=None, shell=("sh", "-c")):
        data = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        environment = {**self.env, **(env or {})}
        argv = [*shell, command] if shell else command
        done = subprocess.run(argv, input=data, capture_output=True, cwd=self.root / cwd, env=environment)
        return SimpleNamespace(code=done.returncode, out=done.stdout.decode(), err=done.stderr.decode())

    def send(self, agent_id, native, stdin, *, entry=None, user=False, cwd="", **options):
        """What `agent_id` makes of the reply. `entry` is (agent, native event) when it runs another's entry."""
        owner, event = entry or (agent_id, native)
        found = self.entry(owner, event, user)
        if not (user or options or WINDOWS or (self.base / "cache/crosshook").exists()):
            self._compile_runtime()
        cwd = ".agents" if ".crosshook/entries/" in found.command else cwd
        if WINDOWS and "shell" not in options:
            done = self._on_windows(found, agent(owner).host, event, stdin, cwd=cwd, **options)
        else:
            done = self.run(found.command, stdin, cwd=cwd, **options)
        self._skip_for_want_of_sh(done.out + done.err)
        decision = testing.read_reply(agent_id, native, done.out, done.err, done.code)
        return SimpleNamespace(**vars(done), outcome=decision.outcome, reason=decision.reason or "", decision=decision)

    def _on_windows(self, entry, host, native, stdin, **options):
        """PowerShell is slow to start, so the launcher is asked first. tests/windows is about the entries."""
        start = Path(os.path.abspath(self.root / options["cwd"]))
        above = [start, *start.parents]
        folder = next((each for each in above if (each / ".crosshook").is_dir() or (each / ".git").exists()), self.root)
        folder = self.home / ".config/crosshook" if "crosshook:user " in entry.command else folder
        is_usual = sys.base_prefix in self.env["PATH"] and _holds(folder / ".crosshook/hook.ps1", b"Start-Launcher")
        if is_usual and "crosshook:bound" not in entry.command:
            argv = [sys._base_executable, "-BES", folder / ".crosshook/launch.py", host.id, native, "hooks"]
            done = self.run(argv, stdin, shell=(), **options)
            code, replied, said = done.out.partition(REPLY)[2].partition(":")
            if replied:
                return SimpleNamespace(code=int(code), out=said if said.strip() else "", err=done.err)
        try:
            return self.run(argv_of(entry, host), stdin, shell=(), **options)
        except NeedsBash:
            return windows.needs("bash")

    def _skip_for_want_of_sh(self, said):
        if self.relies_on_sh and any(words in " ".join(said.split()) for words in _WANT_OF_SH):
            windows.needs("sh")

    def lose_python(self):
        if WINDOWS:
            self.env["PATH"] = self.env["PATH"].replace(sys.base_prefix, str(self.bin))
        else:
            (self.bin / "python3").unlink()

    def let_run(self, *programs):
        """Puts these programs of the machine on its PATH."""
        for name in programs:
            if WINDOWS:
                self.env["PATH"] += f";{windows.folder_of(name)}"
            elif not (self.bin / name).exists():
                (self.bin / name).symlink_to(shutil.which(name) or pytest.skip(f"there is no {name} here"))

    def _compile_runtime(self):
        """Nearly every real call follows an earlier one, and so starts another way than the first."""
        folder = self.root / ".crosshook"
        arguments = ["-BES", folder / "launch.py", "nobody", "nothing", "hooks"]
        with contextlib.suppress(OSError):
            subprocess.run([self.bin / "python3", *arguments], input=b"", capture_output=True, env=self.env)

    def fire(self, agent_id, event, **options):
        event.cwd = os.path.normpath(self.root / options.get("cwd", ""))
        return self.send(agent_id, *testing.payload_for(event, agent_id), **options)
