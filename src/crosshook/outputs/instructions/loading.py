"""Which files each agent loads, and what they tell it: from the disk as it is, or as it would be."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from crosshook.adapters.registry import Agent, agent, select
from crosshook.config import Scope
from crosshook.config.hooks import ALL
from crosshook.editing import identity, read_data, read_text, split_block, value_at
from crosshook.outputs.instructions.path_rules import is_scoped

OUR_RULE_FILES = "crosshook-*"

_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`", re.S | re.M)
_IMPORT = re.compile(r"(?<!\S)@([\w./~-]+[\w/])")
_MAX_HOPS = 4


def imports_in(text: str) -> list[str]:
    return _IMPORT.findall(_CODE.sub(" ", text))


@lru_cache(maxsize=256)
def _joined(root: Path, name: str) -> Path:
    """Most agents ask for the same few files, and making and hashing a Path is slow."""
    return root / name


class Files:
    """The instruction files. Without `as_they_are` all that we wrote is left out, so plans do not depend on it."""

    def __init__(self, *, as_they_are: bool = False) -> None:
        self.as_they_are = as_they_are
        #: What we plan to add to each file, by its identity.
        self.planned: dict[object, tuple[Path, str]] = {}
        self._theirs: dict[Path, str | None] = {}
        self._identities: dict[Path, object] = {}

    def identity(self, path: Path) -> object:
        if path not in self._identities:
            self._identities[path] = identity(path)
        return self._identities[path]

    def theirs(self, path: Path) -> str | None:
        if path not in self._theirs:
            self._theirs[path] = self._read(path)
        return self._theirs[path]

    def _read(self, path: Path) -> str | None:
        source = read_text(path, strict=False) if os.path.isfile(path) else None
        if source is None or self.as_they_are:
            return source.text if source else None
        own, block = split_block(source.text, path)
        return None if fnmatch(path.name, OUR_RULE_FILES) or (block is not None and not own.strip()) else own

    def ours(self, path: Path) -> str:
        return self.planned.get(self.identity(path), (path, ""))[1]

    def add(self, path: Path, text: str) -> None:
        self.planned[self.identity(path)] = (path, "\n\n".join(filter(None, (self.ours(path), text))))

    def text(self, path: Path) -> str:
        return "\n".join(filter(None, (self.theirs(path), self.ours(path))))

    def matching(self, pattern: Path) -> list[Path]:
        """The files there are. A pattern with `*` is one file name, at any depth below its folder."""
        if "*" not in pattern.name:
            return [pattern] if self.ours(pattern) or self.theirs(pattern) is not None else []
        planned = (path for path, _ in self.planned.values() if path.parent == pattern.parent)
        found = {*pattern.parent.rglob(pattern.name), *(path for path in planned if fnmatch(path.name, pattern.name))}
        return [path for path in sorted(found) if self.ours(path) or self.theirs(path) is not None]


class Load(NamedTuple):
    """One file reaching an agent. `via` is the file that imports or names it."""

    path: Path
    via: Path | None = None


class Reader:
    """One agent in one scope. adapters/_schemas/instructions.json describes `facts`."""

    def __init__(self, agent: Agent, scope: Scope) -> None:
        self.agent, self.scope = agent, scope
        self._settings: dict[Path, Any] = {}
        self.facts = agent.facts("instructions")["user" if scope.user else "project"]

    def path(self, name: str) -> Path:
        return self.agent.home_path(name) if name.startswith("~/") else _joined(self.scope.root, name)

    def setting(
        self, key: Literal["setting", "keep"] = "setting"
    ) -> tuple[Path, tuple[str, ...], list[str] | None] | None:
        """The file and keys of a setting that lists files, and its value if it is set."""
        if key not in self.facts:
            return None
        paths, keys = [self.path(name) for name in self.facts[key]["files"]], tuple(self.facts[key]["keys"])
        path = next(filter(os.path.lexists, paths), paths[-1])
        if path not in self._settings:
            self._settings[path] = read_data(path)
        value = value_at(self._settings[path], keys)
        return path, keys, [str(name) for name in value] if isinstance(value, list) else value and [str(value)]

    def winners(self, files: Files, *, fallback: bool = True) -> list[Path]:
        """The files of the first tier that has any."""
        tiers = [*self.facts.get("first_of", ()), *([self.facts.get("fallback", ())] if fallback else [])]
        found = ([path for name in tier for path in files.matching(self.path(name))] for tier in tiers)
        return next(filter(None, found), [])

    def loads(self, files: Files, *, fallback: bool = True, named: list[str] | None = None) -> list[Load]:
        """`named` stands in for the value of its setting."""
        setting = self.setting() or self.setting("keep")
        named = setting[2] if setting and named is None else named
        replaced = named is not None and self.facts.get("setting", {}).get("replaces")
        usual = [path for name in self.facts.get("reads", ()) for path in files.matching(self.path(name))]
        loads = [] if replaced else [Load(path) for path in self.winners(files, fallback=fallback) + usual]
        for name in named or ():
            loads += [Load(path, setting and setting[0]) for path in files.matching(self.path(name))]
        unique = {files.identity(load.path): load for load in reversed(loads)}
        loads = list(reversed(unique.values()))
        expanding = self.facts.get("imports_in", ())
        for load in [load for load in loads if any(fnmatch(self.scope.shown(load.path), each) for each in expanding)]:
            self._follow(load.path, load.path, files, loads, {files.identity(load.path)}, _MAX_HOPS)
        return loads

    def _follow(self, path: Path, top: Path, files: Files, loads: list[Load], seen: set[object], hops: int) -> None:
        for name in imports_in(files.text(path)) if hops else ():
            target = self.path(name) if name.startswith("~/") else Path(os.path.normpath(path.parent / name))
            # Imports may name pictures and sources too; those hold no instructions of ours.
            if target.suffix.lower() != ".md" or files.identity(target) in seen or not files.matching(target):
                continue
            seen.add(files.identity(target))
            if self.facts.get("repeats_imports") or all(
                files.identity(load.path) != files.identity(target) for load in loads
            ):
                loads.append(Load(target, top))
            self._follow(target, top, files, loads, seen, hops - 1)


class LoadedFile(NamedTuple):
    """A file that an agent loads. `via` is the file that imports or names it; `scoped` ones load only sometimes."""

    file: Path
    text: str
    via: Path | None = None
    scoped: bool = False


def loaded_files(agents: str | Iterable[str] = ALL, *, scope: Scope | None = None) -> dict[str, list[LoadedFile]]:
    """For an agent started at the project's root. Writes nothing."""
    scope, files = scope or Scope.project(), Files(as_they_are=True)
    found = {}
    for agent_id in select(agents):
        reader = Reader(agent(agent_id), scope)
        found[agent_id] = [
            LoadedFile(
                load.path, files.text(load.path), load.via, "rules" in reader.facts and is_scoped(files.text(load.path))
            )
            for load in reader.loads(files)
        ]
    return found
