"""`on_change`: what rules and the guard make of the files that a call really changed, and did not name."""

from __future__ import annotations

import os

from crosshook.runtime import fastjson
from crosshook.runtime.matching.spelling import portable
from crosshook.runtime.undo import versions
from crosshook.runtime.undo.journal import WAITED, Journal, is_of_a_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event
    from crosshook.runtime.rules.records import CompiledRule
    from crosshook.runtime.undo.shapes import OpenCall, Step
    from crosshook.runtime.undo.store import Change

REVERT = "revert"
_MOST_NAMED = 5
_SQLITE = b"SQLite format 3\0"


class Policy:
    """Of every layer, since whichever hook hears of a call's end first is the one that judges it."""

    def __init__(self, journal: Journal, event: Event, setup: HookSetup) -> None:
        self._journal, self._store, self._event, self._setup = journal, journal.store, event, setup
        self._judges: dict[str, Judge] = {}

    def _wired(self) -> tuple[list[CompiledRule], list[dict[str, object]]]:
        """The rules that have the key, and the tables of the guards."""
        rules, guards = [], []
        for hook, table in self._setup.wired():
            if hook.get("builtin") == "rules":
                observing = {"on_change": "warn"} if "mode" in hook else {}
                rules += [{**fastjson.loads(text), **observing} for text in table.get("on_change", ())]
            elif hook.get("builtin") == "guard":
                guards.append({**table, "on_change": "warn"} if "mode" in hook else table)
        return rules, guards  # type: ignore[return-value]

    def watched(self) -> list[str]:
        """In a large project, the paths to scan at each call: where the patterns start, and what they match now."""
        rules, guards = self._wired()
        patterns = [pattern for rule in rules for pattern in rule["patterns"]]
        patterns += [each for table in guards for each in table.get("protected_paths", ())]  # type: ignore[attr-defined]
        own = (name for name in ("crosshook.toml", ".crosshook", *self._setup.protected) if name[0] not in "~$/")
        known = self._store.notes.get("watched")
        if not known or known[0] != patterns or self._event.event == "prompt_submit":
            known = self._store.notes["watched"] = [patterns, sorted(set(self._places_of(patterns)))]
        return [*known[1], *(name.rstrip("/") for name in own if guards)]

    def _places_of(self, patterns: list[str]) -> Iterator[str]:
        from fnmatch import filter as matching

        from crosshook.runtime.matching.globs import alternatives, is_glob

        anywhere = []
        for pattern in (each for given in patterns if given[:1] not in "!#" for each in alternatives(given)):
            steps = pattern.removeprefix("./").strip("/").split("/")
            fixed = next((at for at, step in enumerate(steps) if is_glob(step)), len(steps))
            is_anchored = len(steps) > 1 or pattern.startswith(("/", "./"))
            yield from ["/".join(steps[:fixed])] * bool(fixed)
            anywhere += [] if fixed and is_anchored else [step for step in steps if step.strip("*")][-1:]
        for folder in self._store.folders() if anywhere else ():
            held = list(self._store.rows(folder))
            yield from (f"{folder}/{name}".lstrip("/") for each in anywhere for name in matching(held, each))

    def apply(self, call: OpenCall) -> Iterator[tuple[str, str]]:
        """What to tell the person, and the model."""
        step = call["step"]
        if call["by_git"] or call["allowed"]:
            return
        named = set(call["named"])  # those were judged before the call
        changes = [each for each in self._store.changes(step["id"]) if is_of_a_file(each) and each.path not in named]
        rules, guards = self._wired()
        met = {each.path: (each, *found) for each in changes if (found := self._objection(each, call, rules, guards))}
        if not met:
            return
        from crosshook.runtime.builtins.undo.git_effects import GitEffects

        git = GitEffects(self._store.root, call, [each for each, _, _ in met.values()])
        met = {path: found for path, found in met.items() if path not in git.brought}
        reverting = [
            each
            for each, action, _ in met.values()
            if action == REVERT and each.path not in git.involved and not self._is_a_database(each)
        ]
        number, reverted = self._revert(call, reverting) if reverting and not step["doubts"] else (0, [])
        for paths, was_put_back in ((reverted, True), ([path for path in met if path not in reverted], False)):
            if paths:
                whys = " ".join(dict.fromkeys(met[path][2] for path in paths))
                whys += " The change is in a new commit." * (not git.committed.isdisjoint(paths))
                whys += " The change stays staged, so unstage it." * (not git.staged.isdisjoint(paths))
                files = ", ".join(paths[:_MOST_NAMED]) + f" and {len(paths) - _MOST_NAMED} more" * (
                    len(paths) > _MOST_NAMED
                )
                yield _words(
                    f"crosshook: `{step['call']}` changed {files}. {whys}", step, number if was_put_back else 0
                )

    def _objection(
        self, change: Change, call: OpenCall, rules: list[CompiledRule], guards: list[dict[str, object]]
    ) -> tuple[str, str] | None:
        """The strictest: what to do, and why."""
        from crosshook.runtime.rules.records import name_of

        path = portable(os.path.join(self._setup.root, change.path))
        found = [
            (rule["on_change"], f"The rule [{name_of(rule)}] protects that. {rule.get('reason', '')}".strip())
            for rule in rules
            if self._meets(rule, change, path)
        ]
        for table in guards:
            if why := self._guarded(table, change, path, waited=WAITED in call["step"]["doubts"]):
                found.append((str(table.get("on_change", "warn")), why))
        return min(found, key=lambda each: each[0] != REVERT, default=None)

    def _meets(self, rule: CompiledRule, change: Change, path: str) -> bool:
        from crosshook.runtime.effects.call_effects import effects_of
        from crosshook.runtime.rules.evaluating import file_meets

        whenever = rule.copy()
        existed = whenever.pop("exists", None)
        if existed not in (None, change.before is not None and not versions.is_folder(change.before)):
            return False
        effects = effects_of(self._event, self._setup.root)
        if not file_meets(whenever, path, portable(self._setup.root), effects):
            return False
        if "content" not in rule:
            return True
        from crosshook.runtime.rules.expressions import new_match

        old, new = (self._content(each).decode(errors="replace") for each in (change.before, change.after))
        return bool(new_match(rule["content"], new, old, effects.memo))

    def _guarded(self, table: dict[str, object], change: Change, path: str, *, waited: bool) -> str | None:
        """An agent writes its own settings when a person answers its prompt."""
        from crosshook.runtime.builtins.guard.judge import Judge
        from crosshook.runtime.builtins.guard.protected import Protected
        from crosshook.runtime.builtins.guard.settings import GuardSettings
        from crosshook.runtime.effects.call_effects import effects_of
        from crosshook.runtime.effects.survey import Access

        if (key := repr(table)) not in self._judges:
            self._judges[key] = Judge(effects_of(self._event, self._setup.root), self._setup, GuardSettings(table))
        judge = self._judges[key]
        is_on = judge.settings.level("project-files.protected-path", "deny") != "off"
        if is_on and judge.settings.path_lists["protected_paths"] and judge.is_listed("protected_paths", [path]):
            return "That is in the guard's protected_paths."
        if waited or "__pycache__" in path or judge.settings.level("self-protection.settings", "deny") == "off":
            return None
        wiring = judge.memo.get("wiring") or judge.memo.setdefault("wiring", Protected(judge, self._setup.protected))
        is_wiring = wiring.touched_by(Access("delete" if change.after is None else "edit", path, None))
        return "That is part of the hooks and permissions that agents run under." if is_wiring else None

    def _content(self, found: str | None) -> bytes:
        name = versions.held_by(found)
        return dict(self._store.copies.read([name])).get(name, b"") if name.isalnum() else b""

    def _is_a_database(self, change: Change) -> bool:
        """A program may have it open."""
        others = (os.path.join(self._store.root, each) for each in versions.with_journals(change.path)[1:])
        has_journal = versions.database_of(change.path) != change.path or any(map(os.path.lexists, others))
        return has_journal or any(self._content(each).startswith(_SQLITE) for each in (change.before, change.after))

    def _revert(self, call: OpenCall, changes: list[Change]) -> tuple[int, list[str]]:
        from crosshook.runtime.undo.restoring import Restore

        step, paths = call["step"], [each.path for each in changes]
        folders = [c for c in self._store.changes(step["id"]) if any(path.startswith(f"{c.path}/") for path in paths)]
        restore = Restore(self._journal, [*changes, *folders], force=False, outside=False)
        number = restore.run(f"revert of step {step['id']}", step["session"])
        return number, [each.path for each in restore.to_do() if each.path in paths]


def _words(what: str, step: Step, revert: int) -> tuple[str, str]:
    if revert:
        return (
            f"{what} It was put back. To redo the change: crosshook undo {revert}",
            f"{what} It was put back as it was. Do not work round this; ask the user if the change is needed.",
        )
    doubt = f" It is not certain that this call did it: {step['doubts'][0]}." if step["doubts"] else ""
    return f"{what}{doubt} To take the step back: crosshook undo {step['id']}", f"{what}{doubt} Tell the user."
