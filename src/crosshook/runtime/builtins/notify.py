"""Tells the user when a turn ends, a prompt is sent, or a call is denied or needs them. The agent never waits."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.dispatch import Trace
    from crosshook.runtime.setting import Setting

EVENTS = ("stop", "pre_tool")
ON_ERROR = "allow"
TABLE = "notify"

MAX_CHARACTERS = 300
# None of these holds any text of ours: that travels as arguments, variables or standard input.
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
_POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $icon = New-Object System.Windows.Forms.NotifyIcon; "
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; "
    "$icon.ShowBalloonTip(5000, $env:CROSSHOOK_TITLE, $env:CROSSHOOK_TEXT, 'Info'); Start-Sleep 6; $icon.Dispose()"
)
_POST = (
    "import sys, urllib.request as u; url, body = sys.stdin.read().split('\\n', 1); "
    "u.urlopen(u.Request(url, body.encode(), {'Content-Type': 'application/json'}), timeout=15)"
)


def record(trace: Trace, setting: Setting) -> None:
    news = None if setting.trial else _news(trace)
    if news is None:
        return
    from crosshook.runtime.secrets import redact

    event, table = trace.event, setting.table
    title = f"{event.agent} in {os.path.basename(setting.root)}"
    text = "".join(c if c.isprintable() else " " for c in redact(news[: 20 * MAX_CHARACTERS])[:MAX_CHARACTERS])
    webhook = table.get("webhook") or os.environ.get(table.get("webhook_env", ""))
    if webhook and webhook.startswith(("http://", "https://")):
        about = {
            "agent": event.agent,
            "event": event.event,
            "session": event.session_id,
            "outcome": trace.decision.outcome,
        }
        message = f"{title}: {text}".replace("<", "\u2039")  # in a chat, <!channel> would call everyone
        _detach([sys.executable, "-E", "-c", _POST], f"{webhook}\n{fastjson.dumps({'v': 1, 'text': message, **about})}")
    if table.get("desktop", not webhook):
        _show(title, text)


def _news(trace: Trace) -> str | None:
    event, decision = trace.event, trace.decision
    if event.event in ("stop", "subagent_stop", "session_end"):
        return None if decision.outcome == "deny" else "Finished."
    if decision.outcome in ("deny", "escalate"):
        verb = "Denied" if decision.outcome == "deny" else "Needs your approval"
        return f"{verb}: {decision.reason or event.tool}"
    return "Prompt sent." if event.event == "prompt_submit" else None


def _show(title: str, text: str) -> None:
    import html
    from shutil import which

    if which("notify-send"):  # it reads markup and backslash escapes in the body
        _detach(["notify-send", "--app-name=crosshook", "--", title, html.escape(text, False).replace("\\", "\\\\")])
    elif which("osascript"):
        _detach(["osascript", *(word for line in _APPLESCRIPT for word in ("-e", line)), title, text])
    elif which("powershell.exe"):
        variables = {"CROSSHOOK_TITLE": title, "CROSSHOOK_TEXT": text, "WSLENV": "CROSSHOOK_TITLE:CROSSHOOK_TEXT"}
        _detach(["powershell.exe", "-NoProfile", "-Command", _POWERSHELL], variables=variables)
    else:
        print("crosshook: notify found no notify-send, osascript or powershell.exe", file=sys.stderr)


def _detach(argv: list[str], stdin: str = "", variables: dict[str, str] | None = None) -> None:
    import subprocess

    child = subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.dirname(__file__),  # not the repo, which `python -c` would import from
        env={**os.environ, **(variables or {})},
        start_new_session=True,
    )
    if child.stdin:
        with child.stdin:
            child.stdin.write(stdin.encode())
