"""Command lines that people write or type, on whichever system."""

from __future__ import annotations

import os
import re
import shlex

_WORD = r"""(?:[^\s'"\\;&|<>()]|'[^']*'|"[^"]*"|\\.)+"""
_BARE_PATH = r"(?:[\w.:/~=-]|\$\w+|\$\{\w+\}|\"[^\"\\]*\")+(?:\\+[\w.-]+|/[\w.-]+)+\\?"
_QUOTED_SCRIPT = r"""(["'])[^\\"'*?|^\[(]+(?:\\[\w. -]+)+\.(?:py|sh|bash|[cm]?[jt]s|rb|pl|ps1|cmd|bat|exe)\1"""


def with_forward_slashes(line: str) -> str:
    r"""`hooks\h.py` as every system reads it. To sh, a backslash before a letter is otherwise nothing at all."""

    def mended(found: re.Match[str]) -> str:
        word = found[0]
        is_bare = re.fullmatch(_BARE_PATH, word) and re.search(r"[^\\]\\\w", word)
        return re.sub(r"\\+", "/", word) if is_bare or re.fullmatch(_QUOTED_SCRIPT, word, re.I) else word

    return re.sub(_WORD, mended, line) if "\\" in line and "<<" not in line else line


def as_typed(*words: object) -> str:
    """For advice. Double quotes are the ones that cmd.exe, PowerShell and Git Bash all take."""
    if os.name != "nt":
        return shlex.join(map(str, words))
    texts = (str(word).replace("\\", "/") for word in words)
    return " ".join(
        shlex.quote(text) if shlex.quote(text) == text or re.search('[$`"]', text) else f'"{text}"' for text in texts
    )
