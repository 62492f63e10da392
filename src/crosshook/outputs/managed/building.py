"""Works out the managed tree, and puts it into a folder. Each path is the one that a file has once it is installed."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crosshook import __version__
from crosshook.adapters.registry import Agent, agent
from crosshook.config import Config, Scope, load, resolve
from crosshook.config.model import FOLDER
from crosshook.editing import Claim, Item, Member, OwnedFile, Plan, apply, locked, plan
from crosshook.editing.ledger import fingerprint
from crosshook.outputs.bundles import gathering
from crosshook.outputs.bundles.building import output_folder
from crosshook.outputs.bundles.gathering import Gathered, with_commands_carried
from crosshook.outputs.managed.compiling import compile_into
from crosshook.outputs.managed.installed import (
    COMPILED,
    FOLDERS,
    MANIFEST,
    REPAIR,
    VERSION,
    Manifest,
    Setting,
    below,
    hooks_of,
    this_system,
)
from crosshook.outputs.parts.files import refuse_key
from crosshook.outputs.parts.model import SourceFile
from crosshook.outputs.wiring import entries
from crosshook.outputs.wiring import entries as plugins
from crosshook.outputs.wiring.command_lines import Location, open_marker
from crosshook.outputs.wiring.compiling import dumped, hook_list, slots_by_host
from crosshook.outputs.wiring.runtime_file import runtime_files
from crosshook.outputs.wiring.slots import CompiledHook, Slot
from crosshook.runtime.errors import CrosshookError, unknown

_SCRIPTS = Path(__file__).with_name("scripts")
_NOT_MANAGED = ("instructions", "mcp", "skill", "command", "subagent")
_MAY_DESCRIBE_KEYS = ("guard", "permissions", "rule", "check")
_LEDGER = ".crosshook/tree-ledger.json"


@dataclass(frozen=True)
class ManagedAgent:
    """`basis` is the best evidence for `file`: live-run, vendor-source, vendor-docs or third-party."""

    agent: str
    file: str
    basis: str
    pins: list[str]
    ways_out: list[str]


@dataclass
class Tree:
    """`files` are wholly ours. `settings` go into the agents' files, beside whatever else those hold."""

    system: str
    agents: list[ManagedAgent] = field(default_factory=list)
    files: dict[str, SourceFile] = field(default_factory=dict)
    settings: dict[str, list[Setting]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def folder(self) -> str:
        return FOLDERS[self.system]


def build(repo: str | Path | None = None, system: str | None = None) -> Tree:
    """The tree of the project at `repo`, for linux, macos or windows. It writes nothing."""
    tree, config = Tree(system or this_system()), load(Scope.project(repo))
    if tree.system not in FOLDERS:
        raise unknown("system", tree.system, list(FOLDERS))
    if config.raw is None:
        raise CrosshookError(f"there is no crosshook.toml in {config.scope.root}. To start one: crosshook init")
    gathered = gather(config, tree.notes)
    hooks = _for_managed_agents(gathered.hooks, tree)
    slots = slots_by_host(hooks)
    if not slots:
        raise CrosshookError(f"no hook or rule of crosshook.toml is for an agent with a managed level on {tree.system}")
    location = Location.at("crosshook:managed", Path(tree.folder, ".crosshook"), REPAIR)
    location = location._replace(pausable=False, shell="/bin/sh")
    own = _launcher() | {"hooks.json": _hook_list(config, hooks, location, gathered)}
    for host, found in slots.items():
        own |= _add_agent(tree, agent(host), found, location)
    files = gathered.files | {f".crosshook/{name}": SourceFile(data) for name, data in own.items()}
    files["crosshook.toml"] = SourceFile(config.raw)  # for `status` and `why`, which name its lines
    files[MANIFEST] = SourceFile(_manifest(tree, files))
    in_order = sorted(files, key=lambda name: (not name.startswith(".crosshook/runtime-"), name))  # before their loader
    tree.files = {f"{tree.folder}/{name}": files[name] for name in in_order}
    if others := [name for name in _NOT_MANAGED if resolve(config).tables(name)]:
        tree.notes.append(
            f"Only hooks, rules and permissions are managed, so these were left out: {', '.join(others)}."
        )
    return tree


def _for_managed_agents(hooks: list[CompiledHook], tree: Tree) -> list[CompiledHook]:
    wanted = sorted({host for hook in hooks for host in hook["agents"]})
    lacking = [host for host in wanted if tree.system not in agent(host).facts("managed")["file"]]
    if lacking:
        tree.notes.append(f"No managed level is known on {tree.system} for: {', '.join(lacking)}.")
    kept: list[CompiledHook] = [{**hook, "agents": [a for a in hook["agents"] if a not in lacking]} for hook in hooks]
    return [hook for hook in kept if hook["agents"]]


def _launcher() -> dict[str, bytes]:
    scripts = {path.name.removesuffix(".txt"): path.read_text("utf-8").encode() for path in _SCRIPTS.iterdir()}
    return runtime_files() | scripts


def _hook_list(config: Config, hooks: list[CompiledHook], location: Location, gathered: Gathered) -> bytes:
    listed = hook_list(config, hooks, "managed", location, {})
    for name, table in listed["tables"].items():
        listed["tables"][name] = with_commands_carried(config, name, table, gathered.files)
    for facts in listed["entries"].values():
        # Some guests are known by a variable, which a user could set to get a reply that their agent cannot read.
        facts.pop("guests", None)
    return dumped({**listed, "repair": REPAIR})


def _add_agent(tree: Tree, host: Agent, slots: list[Slot], location: Location) -> dict[str, bytes]:
    """Gives what it needs in our own folder."""
    facts = host.facts("managed")
    file, pins = facts["file"][tree.system], facts.get("pin", ())
    settings = tree.settings[host.id] = [{"file": file, "keys": pin["key"], "value": pin["value"]} for pin in pins]
    pinned = [f"{'.'.join(pin['key'])} = {json.dumps(pin['value'])}" for pin in pins]
    basis = facts["basis"] if tree.system == "linux" else "third-party"
    tree.agents.append(ManagedAgent(host.id, file, basis, pinned, facts["ways_out"]))
    if "note" in facts:
        tree.notes.append(f"On {host.id}, {facts['note']}.")
    if "template" in host.entry:
        name = f"{host.id}.js"
        address = f"file:///{tree.folder.lstrip('/')}/.crosshook/{name}".replace(" ", "%20")
        settings.append({"file": file, "keys": facts["keys"], "value": address, "marker": f"/.crosshook/{name}"})
        return {name: plugins.plugin_text(host, slots, location, "crosshook sync --managed", REPAIR).encode()}
    for key, value in host.entry.get("members", {}).items():
        settings.append({"file": file, "keys": [key], "value": value})
    for slot in slots:
        keys, marker = list(host.list_keys(facts["keys"], slot.native)), entries.marker(slot, location)
        settings.append({"file": file, "keys": keys, "value": _entry(slot, location), "marker": marker})
    return {open_marker(slot): entries.OPEN_TEXT for slot in slots if slot.refuses and not slot.shut}


def _entry(slot: Slot, location: Location) -> dict[str, Any]:
    facts, entry = slot.agent.facts("managed"), entries.entry(slot, location)
    for hook in entry.get("hooks", [entry]):
        if "command_key" in facts:
            hook[facts["command_key"]] = hook.pop("command")
        if "name" in facts:
            hook["name"] = facts["name"]
    return entry


def _manifest(tree: Tree, files: dict[str, SourceFile]) -> bytes:
    sums = {name: fingerprint(file.data) for name, file in sorted(files.items())}
    said: Manifest = {"version": VERSION, "release": __version__, "files": sums, "agents": tree.settings}
    return dumped(said)


def gather(config: Config, notes: list[str]) -> gathering.Gathered:
    for layer in resolve(config).layers:
        if layer.kind != FOLDER:
            _refuse_keys(layer.config)
    found = gathering.gather(config, notes, hooks_of)
    if config.data.get("allow_once") is not True:
        for hook in found.hooks:
            hook["final"] = True
    return found


def _refuse_keys(config: Config) -> None:
    for name in config.data.keys() - _MAY_DESCRIBE_KEYS:
        with config.blaming((name,)):
            refuse_key(json.dumps(config.data[name], default=str), name, "every user can read the managed folder")


def write(tree: Tree, out: str | Path, *, dry_run: bool = False) -> Plan:
    """Makes `out` hold the tree. Other settings there stay, and what an earlier build no longer needs goes."""
    root = output_folder(out, "tree", "dist/managed")
    claims, ledger = list(_claims(tree, root)), below(root, f"{tree.folder}/{_LEDGER}")
    with locked(root):
        _refuse_links(root, [ledger, ledger.with_name(COMPILED), *(claim.path for claim in claims)])
        planned = plan(claims, root=root, ledger=ledger, confine=True)
        _refuse_links(root, [*(change.path for change in planned.changes), *planned.spent_folders])
        if not dry_run:
            # Every user must be able to read the files, and some agents skip one that a group can write.
            mask = os.umask(0o022)
            try:
                apply(planned)
            finally:
                os.umask(mask)
            compile_into(root, tree.folder)
    return planned


def _claims(tree: Tree, root: Path) -> Iterator[Claim]:
    for name, file in tree.files.items():
        yield OwnedFile(below(root, name), file.data, file.executable)
    for setting in (each for settings in tree.settings.values() for each in settings):
        path, keys, value = below(root, setting["file"]), tuple(setting["keys"]), setting["value"]
        yield Item(path, keys, value, setting["marker"]) if "marker" in setting else Member(path, keys, value)


def _refuse_links(root: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise CrosshookError(f"{path} leads out of {root} through a link. Nothing was written.")
        if path.is_file() and path.stat().st_nlink > 1:
            raise CrosshookError(f"{path} is a hard link, so another file would change with it. Nothing was written.")
