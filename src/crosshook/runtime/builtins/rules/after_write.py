"""Runs a formatter or a linter on the files that a call wrote. What it says when it fails goes to the model."""

from __future__ import annotations

import os
import time

from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.matching.spelling import anchored, is_within, on_disk, real
from crosshook.runtime.rules.evaluating import files
from crosshook.runtime.rules.records import RuleSet, ruling
from crosshook.runtime.values import FileChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.rules.records import CompiledRule

FILES = "{files}"
_CHANGED = (
    "crosshook: after your write, `{}` changed {}. Some of what you wrote may be gone, such as an import that "
    "nothing uses yet. Read it again before you edit it."
)
_MAX_OUTPUT = 4000  # characters
_BATCH = 200  # files in one command, which keeps it under the system's limit
_SAVING_SECONDS = 3


def run_after_write(rules: RuleSet, effects: Effects, setup: HookSetup) -> list[Decision]:
    due: dict[tuple[int, str], tuple[CompiledRule, list[str]]] = {}  # by the rule's place, and the checkout
    spoken = dialect.find(effects.event.agent)
    if spoken and spoken.data.get("saves_late") and effects.event.kind != "shell" and not setup.trial:
        wait_until_saved(effects)
    written = [each for each in effects.written() if setup.trial or os.path.isfile(on_disk(each))]
    for rule, given in files("after_write", written, rules, effects):
        base = real(effects.checkouts.holding(real(given)) or rules.base)
        if is_within(real(given), base):
            due.setdefault((rule["at"], base), (rule, []))[1].append(real(given))
    if setup.observing:
        return [ruling([rule], "warn", f"It would run `{rule['template']}`.") for rule, _ in due.values()]
    if not due:
        return []
    import tempfile

    ends, decisions = time.monotonic() + setup.seconds * 0.9, []
    with tempfile.TemporaryDirectory() as scratch:
        copies: dict[str, str | None] = {}
        for (_, base), (rule, paths) in sorted(due.items()):
            folder = os.path.normpath(os.path.join(on_disk(base), setup.table.get("within", "")))
            if setup.trial:
                copies.update({path: _copy(path, base, scratch, effects) for path in paths if path not in copies})
                names = [copy for path in paths if (copy := copies[path])]
            else:
                names = [os.path.relpath(on_disk(path), folder) for path in paths]
            before = _contents(names, folder)
            failure = _failure(rule["template"], list(before), folder, ends, setup)
            changed = [name for name, data in _contents(names, folder).items() if data != before[name]]
            words = (failure or "").replace(os.path.join(scratch, ""), "")
            reason = failure and " ".join(filter(None, [rule.get("reason"), words]))
            told = _CHANGED.format(rule["template"].replace(FILES, "").strip(), ", ".join(changed[:20]))
            context = told.replace(os.path.join(scratch, ""), "") if changed else None
            decisions.append(ruling([rule], "deny" if failure else "allow", reason).replace(context=context))
    return decisions


def _contents(names: list[str], folder: str) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = dict.fromkeys(names)
    for name in names:
        try:
            with open(os.path.join(folder, name), "rb") as file:
                found[name] = file.read()
        except OSError:
            continue
    return found


def wait_until_saved(effects: Effects) -> None:
    ends = time.monotonic() + _SAVING_SECONDS
    for change in effects.event.files:
        while not _is_saved(change, on_disk(anchored(change.new_path or change.path, effects.cwd))):
            if time.monotonic() > ends:
                return
            time.sleep(0.02)


def _is_saved(change: FileChange, path: str) -> bool:
    """White space is left out, since the editor may tidy it."""

    def bare(text: str | None) -> str:
        return "".join((text or "").split())

    if change.action not in ("write", "edit"):
        return True
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            text = bare(file.read())
    except OSError:
        return False
    edits = [(bare(edit.old), bare(edit.new)) for edit in change.edits] or [("", bare(change.content))]
    return all(new in text and (old in new or old not in text) for old, new in edits)


def _copy(path: str, base: str, scratch: str, effects: Effects) -> str | None:
    """A trial has written nothing and must change nothing, so the command gets a copy as the call would leave it."""
    changes = [each for each in effects.event.files if real(anchored(each.path, effects.cwd)) == path]
    try:
        with open(on_disk(path), encoding="utf-8", errors="surrogateescape", newline="") as file:
            text: str | None = file.read()
    except OSError:
        text = None
    for change in changes:
        for edit in change.edits:
            text = text.replace(edit.old, edit.new, 1) if text and edit.old else (text or "") + edit.new
        if change.action != "edit":
            text = change.content or "" if change.action == "write" else None
    if text is None:
        return None
    copy = os.path.join(scratch, path[len(base) :].lstrip("/"))
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    with open(copy, "w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        file.write(text)
    return copy


def _failure(template: str, paths: list[str], folder: str, ends: float, setup: HookSetup) -> str | None:
    from crosshook.runtime.launcher.process import run_shell
    from crosshook.runtime.secrets.in_text import redact

    for start in range(0, len(paths), _BATCH):
        batch = [os.path.join(".", file) if file[0] in "-@+" else file for file in paths[start : start + _BATCH]]
        # The shell takes the names from variables, so no character in one is read as its own syntax.
        names = {f"CROSSHOOK_FILE_{index}": file for index, file in enumerate(batch)}
        words = " ".join(f'"${name}"' for name in names)
        seconds = max(ends - time.monotonic(), 0)
        status, out, err = run_shell(
            template.replace(FILES, words), seconds, cwd=folder, environment=os.environ | names
        )
        if status != 0:
            how = "did not finish in time" if status is None else f"failed with status {status}"
            output = redact((out + err)[: 10 * _MAX_OUTPUT], setup.secrets)[:_MAX_OUTPUT].strip()
            return f"`{template.replace(FILES, ' '.join(batch))[:300]}` {how}" + (f":\n{output}" if output else ".")
    return None
