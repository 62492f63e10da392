"""A webhook's message in the form that its service takes, and the note that a failed one leaves for `doctor`."""

from __future__ import annotations

import os

from crosshook.runtime.store.folders import state_folder

_TEAMS = (
    "/webhookb2/",
    "/workflows/",
    "/powerautomate/",
    ".powerautomate.com/",
    ".powerplatform.com",
    "flow.microsoft.com/",
)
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
