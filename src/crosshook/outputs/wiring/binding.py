"""Entries in the user's home that serve one repo, with their own copy of the launcher. They belong to one machine."""

import copy
import json
import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import agent
from crosshook.config import Scope, resolve
from crosshook.config.handler_files import companions, files_of
from crosshook.config.hooks import words_of
from crosshook.config.rebasing import run_from
from crosshook.editing import Claim, OwnedFile, Plan, plan, read_bytes, read_data
from crosshook.outputs.wiring import entries
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.compiling import dumped, slots_by_host
from crosshook.outputs.wiring.runtime_file import launcher_files
from crosshook.runtime.engine.compiled import CompiledHook, Reviewed
from crosshook.runtime.launcher.bound import CONFIG, changed_file, pin
from crosshook.runtime.store.folders import repo_key
from crosshook.runtime.store.repos import main_checkout


class Binding(NamedTuple):
    """One repo's hook list, as it was bound."""

    listed: dict[str, Any]

    @property
    def repo(self) -> Path:
        return Path(self.listed["base"])

    @property
    def agents(self) -> list[str]:
        return list(self.listed["bound"])

    @property
    def location(self) -> Location:
        key = self.listed["key"]
        return Location.at(f"crosshook:bound:{key}", folder(), "crosshook sync --bind", f"repos/{key}", self.repo)

    def changed_file(self, checkout: Path | None = None) -> str | None:
        return changed_file(str(checkout or self.repo), self.listed["pins"])


def folder() -> Path:
    return Scope.home().root / "bound"


def binding_of(scope: Scope) -> Binding | None:
    """The one that serves this checkout: its own, or in a worktree the main checkout's."""
    return own_binding(scope) or own_binding(scope._replace(root=Path(main_checkout(str(scope.root)))))


def own_binding(scope: Scope) -> Binding | None:
    listed = None if scope.user else read_data(folder() / f"repos/{repo_key(str(scope.root))}.json")
    return Binding(listed) if listed else None


def bindable(wiring: Wiring) -> list[str]:
    return [host for host in wiring.slots if agent(host).home_only or agent(host).root_only]


def plan_binding(wiring: Wiring, hosts: Iterable[str]) -> Plan:
    """Binds these agents to the repo as it will be once synced; with none, takes its binding out."""
    root = wiring.config.scope.root
    key = repo_key(str(root))
    others = [path for path in sorted(folder().glob("repos/*.json")) if path.stem != key]
    bindings = [Binding(read_data(path)) for path in others]
    # A repo that was moved or deleted is let go; one on a disk that is not mounted is not.
    bindings = [each for each in bindings if each.repo.exists() or not each.repo.parent.exists()]
    bound = sorted(set(hosts) & set(bindable(wiring)))
    claims = [claim for other in bindings for claim in _copies_on_disk(other)]
    if bound:
        binding, copies = _reviewed(wiring, key, bound)
        bindings.append(binding)
        claims += copies
    claims += [claim for binding in bindings for claim in _claims(binding)]
    if bindings:
        claims += [OwnedFile(folder() / name, data) for name, data in launcher_files().items()]
    return plan(claims, root=Path.home(), ledger=folder() / "ledger.json")


def _claims(binding: Binding) -> Iterator[Claim]:
    location = binding.location
    yield OwnedFile(folder() / f"{location.hook_list}.json", dumped(binding.listed))
    slots = slots_by_host(binding.listed["hooks"])
    for host in binding.agents:
        file = agent(host).config_file(Scope.home())
        if file:
            yield from entries.claims(agent(host), slots[host], file, location, folder())


def _copies_folder(key: str) -> Path:
    return folder() / "repos" / key


class _Review:
    """Pins the files that commands run, and makes a copy of them to run once the repo's own have changed."""

    def __init__(self, root: Path, copies: Path) -> None:
        self.root, self.copies = root, copies
        self.pins: dict[str, str | None] = {}
        self.kept: dict[str, Claim] = {}

    def of_command(self, command: str, script: str | None = None, within: str = "") -> Reviewed:
        files, own = files_of(self.root / within, command, script), []
        for path in (*files, *companions(files)):
            name, data = Path(os.path.relpath(path, self.root)).as_posix(), read_bytes(path)
            if path in files:
                own.append(name)
                self.pins[name] = None if data is None else pin(data)
            if data is not None and not name.startswith("../"):
                self.kept[name] = OwnedFile(self.copies / name, data, executable=os.access(path, os.X_OK))
        names = {word: posixpath.normpath(posixpath.join(within, word)) for word in words_of(command)}
        moved = {word: str(self.copies / name) for word, name in names.items() if name in self.kept}
        return {
            "files": own,
            "moved": moved,
            "command": run_from(command, moved, str(self.copies / within) if own else None),
        }

    def of_hook(self, hook: CompiledHook) -> Reviewed:
        if "builtin" not in hook:
            return self.of_command(hook["command"], hook.get("file"), hook.get("within", ""))
        table, files = copy.deepcopy(hook.get("table", {})), []
        for texts in table.get("index", {}).get("after_write", {}).values():  # the rules that run a command
            for place, rule in enumerate(map(json.loads, texts)):
                reviewed = self.of_command(rule["template"], within=hook.get("within", ""))
                texts[place] = json.dumps({**rule, "template": reviewed["command"]})
                files += reviewed["files"]
        whole: Reviewed = {"files": files, "moved": {}, "command": hook["command"]}
        return {**whole, "table": table} if files else whole


def _reviewed(wiring: Wiring, key: str, bound: list[str]) -> tuple[Binding, list[Claim]]:
    root, listed = wiring.config.scope.root, json.loads(dumped(wiring.listed("bound")))
    review = _Review(root, _copies_folder(key))
    for hook in listed["hooks"]:
        hook["reviewed"] = review.of_hook(hook)
    configs = {layer.shown: pin(layer.config.raw or b"") for layer in resolve(wiring.config).layers}
    pins = {CONFIG: pin(wiring.config.raw or b""), **configs, **review.pins}
    facts = {"base": str(root), "key": key, "bound": bound, "pins": pins, "copies": sorted(review.kept)}
    return Binding(listed | facts), list(review.kept.values())


def _copies_on_disk(binding: Binding) -> Iterator[Claim]:
    for name in binding.listed.get("copies", ()):
        path = _copies_folder(binding.listed["key"]) / name
        if (data := read_bytes(path)) is not None:
            yield OwnedFile(path, data)
