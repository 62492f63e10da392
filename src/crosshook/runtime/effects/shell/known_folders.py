"""The variables that name well-known folders."""

from __future__ import annotations

import os

from crosshook.runtime.matching.spelling import home_folder, portable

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


def folder_variables(home: str, windows: bool) -> dict[str, str]:
    """Each has the value that this process was given, or else its usual one."""
    usual = {name: home + below for name, below in _IN_HOME.items()} | _ELSEWHERE
    if windows:  # in sh, these are a script's own as often as not
        temporary = home + "/AppData/Local/Temp"
        usual.update(PUBLIC="/c/Users/Public", TEMP=temporary, TMP=temporary, USERNAME=home.rpartition("/")[2])
    given = os.environ if portable(home) == home_folder() else {}
    return {name: portable(given[name]) if given.get(name) and name[:4] != "HOME" else usual[name] for name in usual}
