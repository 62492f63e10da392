"""The model has seen our marker where a file has a real value, and may write back what it saw."""

from __future__ import annotations

import re

from crosshook.runtime.decision import Decision
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets import REDACTED, files, labels
from crosshook.runtime.secrets.hiding import hidden
from crosshook.runtime.secrets.real_values import text_of
from crosshook.runtime.store.sessions import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event
    from crosshook.runtime.values import FileChange

_REASON = (
    "crosshook: `{marker}` stands for a secret that is hidden from you, and this would put that word in {path} in "
    "place of the real value. Instead: edit only the text around it, with no `{marker}` in the old or the new text, or "
    "change the file with a command such as sed. To take a secret out, use another placeholder."
)


def markers_seen(event: Event, setup: HookSetup) -> Tally:
    return Tally(setup.root, "redacted", event.session_id)


def refusal(event: Event, setup: HookSetup) -> Decision | None:
    for change in event.files:
        if change.action != "read" and _loses_a_value(change, event, setup):
            reason = _REASON.format(marker=REDACTED, path=change.path)
            return Decision.deny(reason, {"rule": "redact.written-back", "liftable": True})
    return None


def _loses_a_value(change: FileChange, event: Event, setup: HookSetup) -> bool:
    new = change.content or "\n".join(edit.new for edit in change.edits)
    old = text_of(on_disk(change.path))
    seen = hidden(old, setup.secrets)
    if any(REDACTED in edit.old and edit.old not in old and edit.old in seen for edit in change.edits):
        return True  # the edit would fail, and the model would then write the whole file
    if REDACTED not in new:
        return False
    added = _leads(new) - _leads(old)
    may_be_moved = markers_seen(event, setup).count() and not change.path.lower().endswith((".md", ".rst", ".txt"))
    if (may_be_moved or files.is_for_secrets(change.path.lower())) and any(map(labels.marks, added)):
        return True
    is_whole = change.action == "write" and not (event.kind == "shell" and ">>" in (event.command or ""))
    has_more = new.count(REDACTED) > old.count(REDACTED) * is_whole
    return seen != old and has_more and (is_whole or not (_leads(seen) - _leads(old)).isdisjoint(_leads(new)))


def _leads(text: str) -> set[str]:
    """The last word before each marker."""
    return {"".join(re.findall(r"[\w.-]+", part[-200:])[-1:]) for part in text.split(REDACTED)[:-1]}
