"""Tells the user when a turn ends, a prompt is sent, or a call is denied or needs them. The agent never waits."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.store.folders import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.engine.trace import Trace

EVENTS = ("stop", "pre_tool", "permission_request", "notification")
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
_TEAMS = names("/webhookb2/ /workflows/ /powerautomate/ .powerautomate.com/ .powerplatform.com flow.microsoft.com/")
# It runs detached, with the address, the note's path and the body on its input. The note never holds the address.
SENDER = """
import json, os, sys, time, urllib.request as u
url, note, body = json.load(sys.stdin)
try:
    headers = {"Content-Type": "application/json", "User-Agent": "crosshook"}
    u.urlopen(u.Request(url, json.dumps(body).encode(), headers), timeout=15)
except Exception as error:
    cause = f"HTTP {error.code}" if hasattr(error, "code") else type(getattr(error, "reason", error)).__name__
    os.makedirs(os.path.dirname(note), 0o700, exist_ok=True)
    with open(f"{note}.{os.getpid()}", "w") as file:
        json.dump({"version": 1, "time": time.strftime("%Y-%m-%d %H:%M"), "cause": cause}, file)
    os.replace(file.name, note)
else:
    os.remove(note)
"""


def record(trace: Trace, setup: HookSetup) -> None:
    news = None if setup.trial else _news(trace, setup.events)
    if news is None:
        return
    from crosshook.runtime.builtins.log import by_place
    from crosshook.runtime.secrets.in_text import redact

    event, table = trace.event, setup.table
    if secrets := by_place(event.command or "", event.shell)[1]:
        from crosshook.runtime.secrets.in_commands import without

        news = without(news, secrets)
    title = f"{event.agent} in {os.path.basename(setup.root)}"
    text = "".join(
        c if c.isprintable() else " " for c in redact(news[: 20 * MAX_CHARACTERS], setup.secrets)[:MAX_CHARACTERS]
    )
    webhook = table.get("webhook") or os.environ.get(table.get("webhook_env", ""))
    if webhook and webhook.startswith(("http://", "https://")):
        about = {
            "agent": event.agent,
            "event": event.event,
            "session": event.session_id,
            "outcome": trace.decision.outcome,
        }
        order = [webhook, failure_note(setup.root), body_for(webhook, f"{title}: {text}", about)]
        _detach([sys.executable, "-E", "-c", SENDER], fastjson.dumps(order))
    if table.get("desktop", not webhook):
        _show(title, text)


def _news(trace: Trace, events: Sequence[str]) -> str | None:
    event, decision = trace.event, trace.decision
    if event.event in ("stop", "subagent_stop", "session_end"):
        return None if decision.outcome == "deny" else "Finished."
    if event.event == "notification":
        return f"Waiting for you: {event.message}" if event.message else "Waiting for you."
    if event.event == "permission_request" and decision.outcome not in ("deny", "vouch"):
        # An agent that has both events sends a notification for the same prompt.
        if "notification" in events and dialect.load(event.agent).natives("notification"):
            return None
        return f"Waiting for you: may it use {event.tool}?"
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
        cwd=os.path.dirname(os.__file__),  # not the repo, which `python -c` would import from
        env={**os.environ, **(variables or {})},
        start_new_session=True,
    )
    if child.stdin:
        with child.stdin:
            child.stdin.write(stdin.encode())


def failure_note(root: str) -> str:
    return os.path.join(state_folder(root), "webhook-failure.json")


def body_for(url: str, text: str, about: dict[str, str | None]) -> dict[str, object]:
    """Slack takes the general form."""
    text = text.replace("<", "\u2039")  # in a chat, <!channel> would call everyone
    if "/api/" in url and "/webhooks/" in url and not url.partition("?")[0].endswith("/slack"):  # Discord
        return {"v": 1, "text": text, **about, "content": text, "allowed_mentions": {"parse": []}}
    if any(mark in url for mark in _TEAMS):
        block = {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text}]}  # which reads no markdown
        card = {"type": "AdaptiveCard", "version": "1.2", "body": [block]}
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        return {"v": 1, "text": text, **about, "type": "message", "attachments": [attachment]}
    return {"v": 1, "text": text, **about}
