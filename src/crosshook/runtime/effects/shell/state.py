"""The shell's own state: the commands that change its folder and variables, and those that name well-known folders."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.model import placeholder, resolve
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.shell.output import format_printf
from crosshook.runtime.matching.spelling import home_folder, portable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.expand import Expander, Scope
    from crosshook.runtime.effects.shell.model import SimpleCommand

_IN_HOME = {
    "USERPROFILE": "",
    "HOMEPATH": "",
    "APPDATA": "/AppData/Roaming",
    "LOCALAPPDATA": "/AppData/Local",
    "ONEDRIVE": "/OneDrive",
    "XDG_CONFIG_HOME": "/.config",
    "XDG_DATA_HOME": "/.local/share",
    "XDG_STATE_HOME": "/.local/state",
    "XDG_CACHE_HOME": "/.cache",
    "XDG_DOCUMENTS_DIR": "/Documents",
    "XDG_DESKTOP_DIR": "/Desktop",
    "XDG_DOWNLOAD_DIR": "/Downloads",
    "CARGO_HOME": "/.cargo",
    "RUSTUP_HOME": "/.rustup",
    "NVM_DIR": "/.nvm",
    "PYENV_ROOT": "/.pyenv",
    "GRADLE_USER_HOME": "/.gradle",
    "ZDOTDIR": "",
    "ONEDRIVECONSUMER": "/OneDrive",
    "ONEDRIVECOMMERCIAL": "/OneDrive",
    "XDG_PICTURES_DIR": "/Pictures",
    "XDG_MUSIC_DIR": "/Music",
    "XDG_VIDEOS_DIR": "/Videos",
    "GOPATH": "/go",
    "GNUPGHOME": "/.gnupg",
    "CODEX_HOME": "/.codex",
    "CLAUDE_CONFIG_DIR": "/.claude",
    "POWERSHELL_PROFILE": "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
}
_ELSEWHERE = {
    "HOMEDRIVE": "",
    "JAVA_HOME": "/usr/lib/jvm/default",
    "ALLUSERSPROFILE": "/c/ProgramData",
    "SYSTEMDRIVE": "/c",
    "SYSTEMROOT": "/c/Windows",
    "WINDIR": "/c/Windows",
    "PROGRAMFILES": "/c/Program Files",
    "PROGRAMFILES(X86)": "/c/Program Files (x86)",
    "PROGRAMDATA": "/c/ProgramData",
}


def change_state(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    name, args = command.name, command.args
    if name in ("cd", "pushd", "popd"):
        _change_directory(name, Options(args).operands, scope)
    elif name in ("read", "mapfile", "readarray"):
        _read(command, scope, expander)
    elif name == "unset":
        scope.variables.update({variable: [""] for variable in Options(args).operands})
    elif name == "set" and args[:1] == ["--"]:
        scope.variables["@"] = args[1:]
    elif name == "shift" and (arguments := scope.get("@")):
        expander.spend(len(arguments) // 8)
        scope.variables["@"] = arguments[int(args[0]) if args and args[0] in tuple("0123456789") else 1 :]
    elif name == "printf" and args[:1] == ["-v"] and len(args) > 2:
        scope.variables[args[1]] = [format_printf(args[2], args[3:], expander)]


def _change_directory(name: str, operands: list[str], scope: Scope) -> None:
    if name == "popd":
        target = scope.directories.pop() if scope.directories else scope.cwd
    elif operands and operands[0] != "-":
        target = operands[0]
    else:
        variable = "OLDPWD" if operands or name == "pushd" else "HOME"
        target = (scope.get(variable) or [placeholder("$" + variable)])[0]
    if name == "pushd":
        scope.directories.append(scope.cwd)
    scope.variables["OLDPWD"] = [scope.cwd]
    cwd = resolve(target, scope.cwd, scope.windows)
    scope.cwd = cwd if len(cwd) < 4096 else placeholder("$PWD")  # longer than any real path


def _read(command: SimpleCommand, scope: Scope, expander: Expander) -> None:
    options = Options(command.args, "-a -d -n -N -p -t -u -i" if command.name == "read" else "-d -n -s -u")
    names = options.operands + options.values("-a") or ["REPLY"]
    text = command.stdin.text
    if text is not None and command.stdin.exact and len(names) == 1:
        # The body of `while read` is walked once, so the variable stands for all the lines together.
        expander.spend(len(text))
        scope.variables[names[0]] = [text.strip()]
        return
    for name in names:
        scope.variables[name] = [expander.output_of(command.stdin, "$" + name)]


def folder_variables(home: str, windows: bool) -> dict[str, str]:
    """Each has the value that this process was given, or else its usual one."""
    usual = {name: home + below for name, below in _IN_HOME.items()} | _ELSEWHERE
    if windows:  # in sh, these are a script's own as often as not
        temporary = home + "/AppData/Local/Temp"
        usual.update(PUBLIC="/c/Users/Public", TEMP=temporary, TMP=temporary, USERNAME=home.rpartition("/")[2])
    given = os.environ if portable(home) == home_folder() else {}
    return {name: portable(given[name]) if given.get(name) and name[:4] != "HOME" else usual[name] for name in usual}
