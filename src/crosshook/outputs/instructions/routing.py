"""Chooses the fewest files that bring a text to each agent once, and that hide nothing it used to read."""

import os
from pathlib import Path

from crosshook.adapters.registry import every_agent
from crosshook.config import Scope
from crosshook.editing import Item
from crosshook.outputs.instructions.loading import Files, Load, Reader
from crosshook.outputs.instructions.settings import Instructions, tidy

SHARED = "AGENTS.md"


class Router:
    """After `route`, `files.planned` holds the blocks to write and `settings` the entries to add."""

    def __init__(self, instructions: Instructions, scope: Scope) -> None:
        self.text, self.scope = instructions.text, scope
        self.shared = scope.root / SHARED
        self.files = Files()
        self.settings: dict[str, list[Item]] = {}
        self.notes: list[str] = []
        self.everyone = [Reader(each, scope) for each in every_agent()]
        self.readers = [reader for reader in self.everyone if reader.agent.id in instructions.agents]
        #: The files that hold the text.
        self.holders: set[object] = {self.files.identity(instructions.file)} if instructions.file else set()

    def route(self) -> None:
        if self.holders:  # the user's own copies of the source need no second one
            loaded = (load.path for reader in self.readers for load in reader.loads(self.files))
            self.holders |= {self.files.identity(at) for at in loaded if tidy(self.files.theirs(at) or "") == self.text}
        before = {reader: reader.winners(self.files, fallback=False) for reader in self.everyone}
        if not self.scope.user and any(map(self._uses_shared, self.readers)):
            self._put(self.shared)
        for reader in self.readers:
            if not self.arrivals(reader, fallback=False):
                self._bridge(reader)
        # Also for agents that were not asked for: a new file hides the old one from them all the same.
        for reader in self.everyone:
            self._keep(reader, before[reader])

    def beside(self, text: str, agents: list[str]) -> "Router":
        """Routes a further text into the same files."""
        other = Router(Instructions(text, tuple(agents)), self.scope)
        other.files, other.settings, other.notes, other.everyone = self.files, self.settings, self.notes, self.everyone
        other.readers = [reader for reader in self.everyone if reader.agent.id in agents]
        other.route()
        return other

    def arrivals(self, reader: Reader, *, fallback: bool = True) -> list[Load]:
        """Each time that the text reaches this agent."""
        loads = reader.loads(self.files, fallback=fallback, named=self._named(reader))
        return [load for load in loads if self.files.identity(load.path) in self.holders]

    def _named(self, reader: Reader) -> list[str] | None:
        """Its setting without what an earlier sync added, and with what this one adds."""
        setting = reader.setting()
        added = [item.value for item in self.settings.get(reader.agent.id, ())]
        if setting is None or setting[2] is None:
            return added or None
        return [name for name in setting[2] if name != self._shared_name()] + added

    def _shared_name(self) -> str:
        return self.shared.as_posix() if self.scope.user else SHARED

    def _uses_shared(self, reader: Reader) -> bool:
        tiers = [reader.facts.get("reads", ()), *reader.facts.get("first_of", ())]
        return any(SHARED in tier for tier in tiers) or "import_in" in reader.facts or "setting" in reader.facts

    def _put(self, path: Path) -> None:
        if self.files.identity(path) not in self.holders:
            self.holders.add(self.files.identity(path))
            self.files.add(path, self.text)

    def _bridge(self, reader: Reader) -> None:
        facts, setting = reader.facts, reader.setting()
        if setting and (setting[2] is not None or "import_in" not in facts):
            self._put(self.shared)
            self.settings[reader.agent.id] = [Item(setting[0], setting[1], self._shared_name(), shorthand=True)]
        elif "import_in" in facts:
            path = reader.path(facts["import_in"])
            relative = Path(os.path.relpath(self.shared, path.parent)).as_posix()
            self.files.add(path, "@" + (relative if relative.startswith("..") else f"./{relative}"))
        elif "own" in facts:
            winners = reader.winners(self.files)
            own = reader.path(facts["own"])
            if winners and winners[0].suffix != ".mdc" and not self._read_by_another(winners[0], reader):
                self._put(winners[0])
            elif not facts.get("only_if_it_exists") or own.exists():
                self._put(own)

    def _read_by_another(self, path: Path, reader: Reader) -> bool:
        """Then a copy there would reach that agent twice."""
        others = (other for other in self.everyone if other is not reader)
        return any(load.path == path for other in others for load in other.loads(self.files))

    def _keep(self, reader: Reader, before: list[Path]) -> None:
        """Brings back the user's files that a new one of ours has hidden from this agent."""
        lost = self._lost(reader, before)
        if not lost:
            return
        name, keep = reader.agent.id, reader.setting("keep")
        if keep:
            items = [Item(keep[0], keep[1], self.scope.shown(path)) for path in lost]
            self.settings.setdefault(name, []).extend(items)
            return
        own = reader.path(reader.facts["own"])
        arrived = self.arrivals(reader)
        copied: list[Path] = []
        while lost := [path for path in self._lost(reader, before) if path not in copied]:
            for path in lost:
                copied.append(path)
                if self.scope.user or path.resolve().is_relative_to(self.scope.root):
                    self.files.add(own, tidy(self.files.theirs(path) or ""))
                    said = f"{self.scope.shown(own)} carries a copy of it, which `crosshook sync` renews"
                else:
                    said = "it lies outside the project, so it is not copied"
                self.notes.append(f"{name} can no longer read {self.scope.shown(path)}: {said}.")
        if arrived and not self.arrivals(reader):
            self._put(own)

    def _lost(self, reader: Reader, before: list[Path]) -> list[Path]:
        now = {self.files.identity(path) for path in reader.winners(self.files)} | self.holders
        missing = [path for path in before if self.files.identity(path) not in now]
        # A file that held nothing but a pointer to the shared one is not missed.
        return [
            path for path in missing if tidy(self.files.theirs(path) or "") not in ("", f"@{SHARED}", f"@./{SHARED}")
        ]
