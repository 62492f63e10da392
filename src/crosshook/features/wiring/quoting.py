"""Text as text, in sh and in PowerShell. No plain `$NAME` appears, as some agents would paste its value in."""

from __future__ import annotations

from crosshook.runtime.codec.reply import Reply

POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"


def sh_text(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'").replace("$", "$''").replace("#>", "#''>") + "'"


def ps_text(text: str) -> str:
    doubled = "".join(c * 2 if c in POWERSHELL_QUOTES else c for c in text)
    return "'" + doubled.replace("$", "$'+'").replace("\n", "'+[char]10+'") + "'"


def ps_reply(reply: Reply) -> str:
    if reply.stderr:
        return f"[Console]::Error.WriteLine({ps_text(reply.stderr)}); [Environment]::Exit({reply.exit_code})"
    return f"{ps_text(reply.stdout)}; exit 0" if reply.stdout else "exit 0"
