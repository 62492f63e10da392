"""Entries in the user's home that serve one repo, with their own copy of the launcher. They belong to one machine."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.config import Scope
from crosshook.editing import Claim, OwnedFile, Plan, plan, read_bytes, read_data
from crosshook.runtime.launcher.bound import changed_file, pin
from crosshook.runtime.state import repo_key
from crosshook.wiring import entries
from crosshook.wiring.agents import agent
from crosshook.wiring.commands import Location
from crosshook.wiring.compiling import dumped, launcher_files, slots_by_host
from crosshook.wiring.hooks import Wiring
from crosshook.wiring.slots import CompiledHook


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

    def changed_file(self) -> str | None:
        return changed_file(str(self.repo), self.listed["pins"])


def folder() -> Path:
    return Scope.home().root / "bound"


def binding_of(scope: Scope) -> Binding | None:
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
    if bound:
        facts = {"base": str(root), "key": key, "bound": bound, "pins": _pins(wiring)}
        bindings.append(Binding(json.loads(dumped({**wiring.listed("bound"), **facts}))))
    claims = [claim for binding in bindings for claim in _claims(binding)]
    if bindings:
        builtins = {hook["builtin"] for each in bindings for hook in each.listed["hooks"] if "builtin" in hook}
        claims += [OwnedFile(folder() / name, data) for name, data in launcher_files(builtins).items()]
    return plan(claims, root=Path.home(), ledger=folder() / "ledger.json")


def _claims(binding: Binding) -> Iterator[Claim]:
    location = binding.location
    yield OwnedFile(folder() / f"{location.hook_list}.json", dumped(binding.listed))
    slots = slots_by_host(binding.listed["hooks"])
    for host in binding.agents:
        file = agent(host).config_file(Scope.home())
        if file:
            yield from entries.claims(agent(host), slots[host], file, location, folder())


def _pins(wiring: Wiring) -> dict[str, str | None]:
    root = wiring.config.scope.root
    pins: dict[str, str | None] = {}
    for name, data in wiring.own_files().items():
        if not name.startswith(".git"):
            on_disk = read_bytes(wiring.config.scope.folder / name)
            kept = on_disk is not None and on_disk.replace(b"\r\n", b"\n") == data  # sync leaves a CRLF checkout be
            pins[f".crosshook/{name}"] = pin(on_disk if on_disk and kept else data)
    for path in handler_files(root, wiring.hooks):
        data_now = read_bytes(path)
        pins[Path(os.path.relpath(path, root)).as_posix()] = None if data_now is None else pin(data_now)
    return pins


def handler_files(root: Path, hooks: Iterable[CompiledHook]) -> list[Path]:
    """Each file that a hook's command names, and the modules beside a Python script that it imports."""
    from crosshook.config.hooks import words_of

    found: dict[Path, None] = {}
    for hook in hooks:
        words = words_of(hook["command"])
        named = [root / word for word in words if not os.path.isabs(word) and os.path.isfile(root / word)]
        named = [path for path in named if path.stat().st_size < 1 << 22]  # not the interpreter itself
        for module in words[words.index("-m") + 1 :][:1] if "-m" in words else ():
            named += _module_files(root, f"{module}.__main__")
        for script in [root / hook["file"], *named] if "file" in hook else named:
            _gather(script, root if "-m" in words else script.parent, found)
    return list(found)


def _gather(script: Path, top: Path, found: dict[Path, None]) -> None:
    import ast

    if script in found:
        return
    found[script] = None
    try:
        nodes = list(ast.walk(ast.parse(script.read_bytes()))) if script.suffix == ".py" else []
    except (OSError, SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, parent = (node.level, node.module or "") if isinstance(node, ast.ImportFrom) else (0, "")
            start = script.parents[level - 1] if 0 < level <= len(script.parents) else top
            for alias in node.names:
                for module in _module_files(start, f"{parent}.{alias.name}"):
                    _gather(module, top, found)


def _module_files(start: Path, dotted: str) -> list[Path]:
    parts = [part for part in dotted.split(".") if part]
    steps = [start.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
    return [path for step in steps for path in (Path(f"{step}.py"), step / "__init__.py") if path.is_file()]
