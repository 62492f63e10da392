"""What this machine keeps of a bound repo: its hooks as they were, the agents, and what a person has consented to."""

from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Scope
from crosshook.editing import read_bytes, read_data
from crosshook.outputs.wiring.command_lines import BOUND_TAG, Location
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.engine.compiled import CompiledHook, Consent
from crosshook.runtime.engine.consent import EVERY_AGENT, Admission, is_whole, parts_of, table_of
from crosshook.runtime.engine.hooklist import BOUND_VERSION, EVERY_REPO
from crosshook.runtime.launcher.bound import pins_of
from crosshook.runtime.store.bindings import bound_folder, list_name
from crosshook.runtime.store.pins import pin
from crosshook.runtime.store.repos import main_checkout

_REPAIR = "crosshook sync --bind"


class Binding(NamedTuple):
    listed: Any  # a CompiledList
    migrated: bool = False  # on the disk it is still of version 1, and so is the runtime beside it

    @classmethod
    def read(cls, path: Path) -> "Binding | None":
        listed = read_data(path)
        return (cls(_from_version_1(listed), True) if listed["version"] == 1 else cls(listed)) if listed else None

    @property
    def repo(self) -> Path:
        return Path(self.listed["base"])

    @property
    def is_orphaned(self) -> bool:
        """Its repo was moved or deleted. One on a disk that is not mounted was not."""
        return not self.repo.exists() and self.repo.parent.exists()

    @property
    def agents(self) -> list[str]:
        return list(self.listed["bound"])

    @property
    def name(self) -> str:
        return f"{EVERY_REPO}/{self.listed['key']}"

    @property
    def copies(self) -> Path:
        return folder() / self.name

    def location(self, each: Agent) -> Location:
        """An agent with home config only gets entries for each repo, since two of them ask for trust in each."""
        if each.root_only and not self.migrated:
            return shared_location()
        return Location.at(f"{BOUND_TAG}:{self.listed['key']}", folder(), _REPAIR, self.name, self.repo)

    def admission(self, agent_id: str, hooks: list[CompiledHook], tables: dict[str, Any], checkout: Path) -> Admission:
        pins = pins_of(self.listed, str(folder()), str(checkout))
        return Admission(agent_id, hooks, tables, self.listed["consents"], pins)


def folder() -> Path:
    return Path(bound_folder())


def shared_location() -> Location:
    return Location.at(BOUND_TAG, folder(), _REPAIR, EVERY_REPO)


def every_binding() -> list[Binding]:
    return list(filter(None, map(Binding.read, sorted(folder().glob("repos/*.json")))))


def binding_of(scope: Scope) -> Binding | None:
    """The one that serves this checkout: its own, or in a worktree the main checkout's."""
    return own_binding(scope) or own_binding(scope._replace(root=Path(main_checkout(str(scope.root)))))


def own_binding(scope: Scope) -> Binding | None:
    return None if scope.user else Binding.read(folder() / f"{list_name(str(scope.root))}.json")


def trust_of(agents: list[str]) -> dict[str, list[str]]:
    return {name: agent(name).trust_files() for name in agents if agent(name).root_only}


def _from_version_1(listed: dict[str, Any]) -> dict[str, Any]:
    """A person had consented to all of it. 0.1.0 kept no copies, and pinned the repo's launcher too."""
    pins, copies, config = listed["pins"], listed.pop("copies", []), read_bytes(Path(listed["base"], "crosshook.toml"))
    everything = [name for name in pins if not name.startswith(".crosshook/") and name != "crosshook.toml"]
    consents: dict[str, Consent] = {}
    for hook in listed["hooks"]:
        files = [] if "builtin" in hook else everything
        reviewed = hook.pop("reviewed", {"files": files, "moved": {}, "command": hook["command"]})
        from_copies: Any = {**hook, **reviewed}  # with the command, or the rules, that name the copies
        commands = (each or "" for each in parts_of(from_copies, listed["tables"]).values())
        for part, command in zip(parts_of(hook, listed["tables"]), commands, strict=False):
            consent = consents[part] = Consent(
                agents=[EVERY_AGENT], files=reviewed["files"], copies=copies, moved=reviewed["moved"], command=command
            )
            if is_whole(hook):
                consent["hook"] = standing_alone(hook, listed["tables"])
    is_current = config is not None and pins.get("crosshook.toml", pin(config)) == pin(config)
    source = source_checksum(config or b"") if is_current else ""
    upgraded = {"version": BOUND_VERSION, "consents": consents, "trust": trust_of(listed["bound"]), "source": source}
    return listed | upgraded


def standing_alone(hook: CompiledHook, tables: dict[str, Any]) -> CompiledHook:
    return {**hook, "table": table_of(hook, tables)} if "builtin" in hook else hook
