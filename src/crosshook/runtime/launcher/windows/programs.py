"""What Windows must be told, to start the program that a word names. The working folder is never searched."""

from __future__ import annotations

import os
import re
import sys

from crosshook.runtime.failure import NeedsBash

_STARTABLE = (".exe", ".com", ".cmd", ".bat")
_SHELLS = ("sh", "bash", "dash", "zsh")
_INTERPRETERS = {".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "bash"}
_POWERSHELL_FILE = ("-NoProfile", "-ExecutionPolicy", "Bypass", "-File")
# Git's bash splits its own command line by rules of its own, so the line travels in a variable.
_IN_BASH = 'python3() { "$CROSSHOOK_PYTHON" "$@"; }; export -f python3; eval "$CROSSHOOK_LINE"'
_NOT_BASH = ("\\windows\\system32\\", "\\windowsapps\\")  # these start WSL


def startable(argv: list[str], cwd: str, environment: dict[str, str]) -> list[str] | str:
    """Adds to `environment` what it needs. Raises FileNotFoundError, or NeedsBash."""
    word, *arguments = argv
    if word in _SHELLS:
        import shlex

        return in_bash(shlex.join(argv), environment)
    if re.fullmatch(r"python3[\d.]*", word) or (word == "python" and "\\windowsapps\\" in _python(environment)):
        return [sys.executable, *arguments]
    path = _in_a_folder(os.path.join(cwd, word)) if "/" in word or "\\" in word else on_path(word, environment)
    if path is None:
        raise FileNotFoundError(2, "not found", word)
    if path.lower().endswith((".cmd", ".bat")):
        return _batch_line([path, *arguments], environment)
    if path.lower().endswith(_STARTABLE):
        return [path, *arguments]
    return startable([*_interpreter(path, environment), path.replace("\\", "/"), *arguments], cwd, environment)


def in_bash(line: str, environment: dict[str, str]) -> list[str]:
    bash = git_bash(environment)
    if bash is None:
        raise NeedsBash
    environment.update(CROSSHOOK_LINE=line, CROSSHOOK_PYTHON=sys.executable.replace("\\", "/"))
    environment["PATH"] = os.pathsep.join([os.path.dirname(bash), environment.get("PATH", "")])
    return [bash, "-c", _IN_BASH]


def git_bash(environment: dict[str, str]) -> str | None:
    """Git for Windows has one, though by default it puts only git on PATH."""
    git = on_path("git", environment)
    tops = [os.path.join(git, *[".."] * steps) for steps in (2, 3)] if git else []
    tops += [f"{environment[name]}/Git" for name in ("PROGRAMFILES",) if name in environment]
    tops += [f"{environment[name]}/Programs/Git" for name in ("LOCALAPPDATA",) if name in environment]
    places = [f"{folder}/bash.exe" for folder in _folders(environment)]
    places += [f"{top}/{below}" for top in tops for below in ("bin/bash.exe", "usr/bin/bash.exe", "usr/bin/sh.exe")]
    found = (each for each in map(os.path.normpath, places) if os.path.isfile(each))
    return next((each for each in found if not any(mark in each.lower() for mark in _NOT_BASH)), None)


def on_path(name: str, environment: dict[str, str]) -> str | None:
    names = [name] if name.lower().endswith(_STARTABLE) else [name + suffix for suffix in _STARTABLE]
    paths = (os.path.join(folder, each) for folder in _folders(environment) for each in names)
    return next(filter(os.path.lexists, paths), None)  # the Store's programs are links that lead nowhere


def powershell(environment: dict[str, str]) -> str:
    return on_path("pwsh", environment) or on_path("powershell", environment) or "powershell"


def _folders(environment: dict[str, str]) -> list[str]:
    folders = (folder.strip('"') for folder in environment.get("PATH", "").split(os.pathsep))
    return [folder for folder in folders if os.path.isabs(folder)]


def _python(environment: dict[str, str]) -> str:
    """Under WindowsApps it is most often the Store's stub."""
    return (on_path("python", environment) or "\\windowsapps\\").lower()


def _in_a_folder(path: str) -> str | None:
    """npm puts `tool.cmd` beside `tool`, and a virtual environment has `Scripts` for `bin`."""
    folder, name = os.path.split(os.path.normpath(path))
    stems = [os.path.join(folder, name)]
    if os.path.basename(folder) == "bin":
        stems.append(os.path.join(os.path.dirname(folder), "Scripts", "python" if name == "python3" else name))
    return next(filter(os.path.isfile, (stem + suffix for stem in stems for suffix in (*_STARTABLE, ""))), None)


def _interpreter(path: str, environment: dict[str, str]) -> list[str]:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".ps1":
        return [powershell(environment), *_POWERSHELL_FILE]
    words = shebang(path)
    if words and words[0].endswith("/env"):
        words = [word for word in words[1:] if word != "-S"]
    return [words[0].rpartition("/")[2], *words[1:]] if words else [_INTERPRETERS.get(suffix, "bash")]


def shebang(path: str) -> list[str]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        first = file.readline(512)
    return first[2:].split() if first.startswith("#!") else []


def _batch_line(argv: list[str], environment: dict[str, str]) -> str:
    """cmd.exe reads this line. What it takes from a variable, between quotes, it does not read as its own syntax."""
    words = []
    for index, word in enumerate(argv):
        if index and re.fullmatch(r"[\w@+:./\\-]+", word):
            words.append(word)
        elif word:
            text = re.sub(r'(\\*)("|$)', r"\1\1\2\2", " ".join(word.splitlines()))
            environment[f"CROSSHOOK_WORD_{index}"] = text
            words.append(f'"%CROSSHOOK_WORD_{index}%"')
        else:
            words.append('""')
    return f'"{environment.get("COMSPEC", "cmd.exe")}" /d /v:off /s /c "{" ".join(words)}"'
