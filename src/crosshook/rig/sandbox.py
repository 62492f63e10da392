"""A throwaway HOME and repo, with an environment that holds nothing of the caller's."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from crosshook.runtime.errors import CrosshookError

_PACKAGE = Path(__file__).parent.parent
_OF_WINDOWS = ("PATH", "PATHEXT", "SYSTEMROOT", "WINDIR", "COMSPEC", "OS", "PROGRAMFILES")


class Sandbox:
    """Removed on leaving the `with` block. Except on Windows, its `python3` is a bare interpreter with no packages."""

    def __init__(self, repo_name: str = "project", search_path: Sequence[str] = (), base: str | None = None) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="crosshook-", dir=base)).resolve()
        self.home, self.tmp, self.repo = self.root / "home", self.root / "tmp", self.root / "work" / repo_name
        for folder in (self.home, self.repo, self.tmp):
            folder.mkdir(parents=True)
        self.python = Path(sys.executable) if os.name == "nt" else _bare_python(self.root / "python")
        self._search_path = search_path
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(self.python.parent), *search_path, "/usr/bin", "/bin"]),
            "TMPDIR": str(self.tmp),
            "TMUX_TMPDIR": str(self.tmp),  # Or an agent's tmux would join the user's own server.
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "SHELL": "/bin/bash",
        }
        if os.name == "nt":
            self.env |= {name: os.environ[name] for name in _OF_WINDOWS if name in os.environ}
            self.env |= {"USERPROFILE": str(self.home), "TEMP": str(self.tmp), "TMP": str(self.tmp)}
        if shutil.which("git", path=self.env["PATH"]):
            self.execute(["git", "init", "-q"], check=True)
        else:
            self.put(".git/HEAD", "ref: refs/heads/main\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def put(self, path: str | Path, text: str) -> Path:
        """Writes a file; a relative path is in the repo."""
        target = self.repo / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, "utf-8")
        return target

    def execute(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: str | Path = "",
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        check: bool = False,
    ) -> subprocess.CompletedProcess[str]:
        """Runs any command in the repo, with the box's environment."""
        done = subprocess.run(
            argv,
            cwd=self.repo / cwd,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if check and done.returncode:
            raise CrosshookError(f"{' '.join(map(str, argv))} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def crosshook(
        self, *args: str | Path, cwd: str | Path = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs this crosshook's command line with the sandbox's HOME."""
        return self.run_module("crosshook", *args, cwd=cwd, check=check)

    def run_module(
        self, module: str, *args: str | Path, cwd: str | Path = "", stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        command = module_command(module, "import os; os.environ['COLUMNS'] = '10000'")  # for a program, not a person
        try:
            return self.execute([*command, *args], cwd=cwd, stdin=stdin, check=check)
        except CrosshookError as error:
            raise CrosshookError(str(error).replace(" ".join(command), module)) from None

    def use_callers_programs(self) -> None:
        """Puts the caller's PATH and Python packages in reach, for handlers that need them."""
        folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
        python = shutil.which("python3", path=os.pathsep.join(folders))
        if python and os.name != "nt":
            # A version manager's shim may not find its Python under another HOME.
            asked = [python, "-I", "-c", "import sys; print(sys.executable)"]
            real = subprocess.run(asked, capture_output=True, text=True, check=False).stdout.strip() or python
            found_in = next(n for n, folder in enumerate(folders) if Path(folder) == Path(python).parent)
            folders.insert(found_in, os.path.dirname(real))
        needed = [folder for folder in self._search_path if folder not in folders]
        self.env.update(PATH=os.pathsep.join([*needed, *folders]), PYTHONUSERBASE=site.getuserbase())


def module_command(module: str, first: str = "pass") -> list[str]:
    """Under another HOME, the user's own packages are not found. PYTHONPATH would pass them on to hooks too."""
    imports = [str(_PACKAGE.parent), *filter(os.path.isabs, sys.path)]
    start = f"{first}; import runpy, sys; sys.path[:0] = {imports!r}; runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", start]


def _bare_python(folder: Path) -> Path:
    """An empty virtual environment of the base interpreter, so that no installed crosshook can be imported."""
    base = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    python = folder / "bin/python3"
    python.parent.mkdir(parents=True)
    python.symlink_to(base)
    (folder / "pyvenv.cfg").write_text(f"home = {base.parent}\ninclude-system-site-packages = false\n", "utf-8")
    return python
