"""Copies a repo's wiring into a sandbox as it stands. Nothing is generated anew, so what is broken stays broken."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import agents_files, every_agent
from crosshook.config import Config, Scope
from crosshook.config.handler_files import files_of
from crosshook.config.pack_copies import PACKS
from crosshook.editing import git, read_data
from crosshook.evidence.own_hooks import with_their_owners
from crosshook.evidence.verify.fresh_copy import LINKED
from crosshook.outputs.wiring import bound_list
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.command_lines import Location
from crosshook.outputs.wiring.entries import plugin_path
from crosshook.rig import Sandbox
from crosshook.runtime.engine.compiled import CompiledHook, Consent
from crosshook.runtime.engine.consent import EVERY_AGENT, parts_of
from crosshook.runtime.engine.hooklist import LOCAL_SOURCE
from crosshook.runtime.store.folders import repo_key
from crosshook.runtime.store.pins import pin

# The wiring and the handlers are always copied. The rest, which a handler may read, is copied up to these limits.
MAX_FILES, MAX_FILE_BYTES, MAX_BYTES = 5000, 1 << 20, 64 << 20
_USERS = ".config/crosshook"
_BOUND = f"{_USERS}/bound"


def copy_wiring(config: Config, sandbox: Sandbox) -> None:
    root = config.scope.root
    for packages in LINKED:
        if (root / packages).is_dir():
            _link(sandbox.repo / packages, root / packages)
    for path in dict.fromkeys(map(Path, map(os.path.normpath, [*_wiring_files(config), *_other_files(root)]))):
        name = Path(os.path.relpath(path, root))
        if path.is_file() and name.parts[0] not in ("..", ".git", *LINKED):
            (sandbox.repo / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, sandbox.repo / name)
    if bound := bound_list.binding_of(config.scope):
        _copy_binding(bound, sandbox)
    sandbox.use_callers_programs()


def _link(link: Path, folder: Path) -> None:
    if sys.platform == "win32":  # a symbolic link needs a privilege, and a junction cannot lead to a share
        import _winapi

        with suppress(OSError):
            _winapi.CreateJunction(str(folder), str(link))
    else:
        link.symlink_to(folder)


def copy_users_wiring(sandbox: Sandbox) -> None:
    """Its entries name the real home, so these alone are made anew. Drift in the real ones is `verify`'s to report."""
    own, copy = Scope.home(), sandbox.home / _USERS
    if own.source.is_file():
        shutil.copytree(
            own.root, copy, ignore=shutil.ignore_patterns("bound", ".crosshook", ".git"), dirs_exist_ok=True
        )
        if (own.root / PACKS).is_dir():
            shutil.copytree(own.root / PACKS, copy / PACKS)
        sandbox.crosshook("sync", "--user", check=False)  # which exits 1 for a rule that an agent cannot hold
    sandbox.use_callers_programs()


def users_hook_list(sandbox: Sandbox) -> Path:
    return sandbox.home / _USERS / ".crosshook/hooks.json"


def consent_in_the_copy(hook: CompiledHook, hooks: list[CompiledHook], sandbox: Sandbox) -> None:
    """`hooks` become the binding's own too, for where it cannot follow the repo's list."""
    bound = json.loads(_bound_list(sandbox).read_text("utf-8"))
    consent = Consent(agents=[EVERY_AGENT], files=[], copies=[], moved={}, command=hook["command"])
    bound["consents"] |= dict.fromkeys(parts_of(hook, {}), consent)
    bound["pins"][hook["file"]] = pin((sandbox.repo / hook["file"]).read_bytes())
    sandbox.put(_bound_list(sandbox), json.dumps({**bound, "hooks": hooks}))


def _bound_list(sandbox: Sandbox) -> Path:
    return sandbox.home / _BOUND / f"repos/{repo_key(str(sandbox.repo))}.json"


def _wiring_files(config: Config) -> Iterator[Path]:
    wiring, root = Wiring.of(config), config.scope.root
    handlers = [
        path
        for hook in with_their_owners(wiring).hooks
        for path in files_of(root / hook.get("within", ""), hook["command"], hook.get("file"))
    ]
    yield from (config.scope.source, root / LOCAL_SOURCE, *handlers, *(file.path for file in wiring.files.values()))
    yield from (path for path in config.scope.folder.rglob("*") if "__pycache__" not in path.parts)
    # An agent's other settings, ignored by git or not, can turn its hooks off.
    yield from (root / name for name in agents_files())


def _other_files(root: Path) -> Iterator[Path]:
    """What git does not ignore, nearest the root first."""
    listed = git.unignored(root)
    names = os.listdir(root) if listed is None else listed
    room = MAX_BYTES
    for name in sorted(names, key=lambda name: name.count("/"))[:MAX_FILES]:
        path = root / name
        if os.path.isfile(path) and os.access(path, os.R_OK) and path.stat().st_size <= min(room, MAX_FILE_BYTES):
            room -= path.stat().st_size
            yield path


def _copy_binding(bound: bound_list.Binding, sandbox: Sandbox) -> None:
    """Bound entries name the repo and the home by path, and only those paths are changed."""
    folder, key = sandbox.home / _BOUND, repo_key(str(sandbox.repo))
    stored = read_data(bound.copies.with_suffix(".json"))
    shutil.copytree(bound_list.folder(), folder, ignore=shutil.ignore_patterns("repos", "__pycache__"))
    sandbox.put(_bound_list(sandbox), json.dumps({**stored, "base": str(sandbox.repo), "key": key}))
    moved = _mover({bound_list.folder(): folder, bound.repo: sandbox.repo}, {bound.listed["key"]: key})
    for each in every_agent():
        file = each.config_file(Scope.home())
        if not (each.home_only and each.id in bound.agents and file):
            continue
        target = sandbox.home / each.data["user"]["file"].removeprefix("~/")
        if "template" in each.entry:
            plugin = plugin_path(file.path, bound.location(each))
            copied = Path(moved(str(plugin_path(target, bound.location(each)))))
            for path in map(plugin.with_name, [plugin.name, *each.entry.get("beside", ())]):
                if path.is_file():
                    sandbox.put(copied.with_name(path.name), _moved_in_code(path.read_text("utf-8"), moved))
        else:
            # The rest of the file holds the user's keys and models, and stays where it is.
            hooks = (read_data(file.path) or {}).get(file.keys[0], {})
            copy = {file.keys[0]: _ours(hooks, bound.location(each).tag, moved)}
            sandbox.put(target, _as_toml(copy) if target.suffix == ".toml" else json.dumps(copy, ensure_ascii=False))


def _moved_in_code(text: str, moved: Callable[[str], str]) -> str:
    """A plugin holds each command, and its own name, as a JSON string."""
    strings = r'(?:(?<="command": )|(?<=id: )|(?<="id": )|(?<="name": ))"(?:[^"\\]|\\.)*"'
    return re.sub(strings, lambda found: json.dumps(moved(json.loads(found[0]))), text)


def _mover(paths: dict[Path, Path], words: dict[str, str]) -> Callable[[str], str]:
    """Swaps each path as a shell line spells it, and as it is spelled in a line inside a line."""
    swaps = dict(words)
    for pair in paths.items():
        old, new = (str(Location.at("", path, "").sh)[1:-1] for path in pair)
        swaps |= {old.replace("'", "'\"'\"'"): new.replace("'", "'\"'\"'"), old: new}
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))
    return lambda text: pattern.sub(lambda found: swaps[found[0]], text)


def _ours(value: Any, tag: str, moved: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_ours(item, tag, moved) for item in value if tag in str(item)]
    if isinstance(value, dict):
        return {key: _ours(item, tag, moved) for key, item in value.items()}
    return moved(value) if isinstance(value, str) else value


def _as_toml(data: dict[str, Any]) -> str:
    import tomlkit

    return tomlkit.dumps(data)
