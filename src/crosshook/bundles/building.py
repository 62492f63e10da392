"""Builds a bundle in memory, and writes it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import agent, select
from crosshook.bundles.plugin import Builder, Omission, Plugin
from crosshook.bundles.policy import Contents
from crosshook.bundles.settings import About
from crosshook.bundles.single import single_file
from crosshook.config import Scope, load
from crosshook.config.hooks import ALL
from crosshook.editing import OwnedFile, Plan, apply, locked, plan
from crosshook.errors import CrosshookError
from crosshook.features.parts.files import OUTPUT_LEDGER
from crosshook.parts import SourceFile, UnsupportedError


@dataclass(frozen=True)
class Bundle:
    """`omissions` are findings. `skipped` holds the agents that get no plugin and were not asked for by id."""

    about: About
    plugins: list[Plugin]
    single_file: bytes | None
    omissions: list[Omission]
    skipped: list[Omission]
    notes: list[str]

    @property
    def single_file_name(self) -> str:
        return f"{self.about.name}.py"

    @property
    def files(self) -> dict[str, SourceFile]:
        """Everything, by its path in the output."""
        files = {f"{each.folder}/{name}": file for each in self.plugins for name, file in each.files.items()}
        return files | ({self.single_file_name: SourceFile(self.single_file, True)} if self.single_file else {})


def build(repo: str | Path | None = None, agents: str | Iterable[str] = ALL) -> Bundle:
    """The bundle of the project at `repo`. It writes nothing, and the same project gives the same bytes."""
    config = load(Scope.project(repo))
    if config.raw is None:
        raise CrosshookError(
            f"there is no crosshook.toml in {config.scope.root}. To start one: crosshook install --help"
        )
    chosen = select(agents)
    notes: list[str] = []
    policy = Contents.of(config, notes)
    if not (policy.gathered.hooks or policy.parts or policy.rules or policy.instructions):
        raise CrosshookError("crosshook.toml holds nothing to bundle. To add a hook: crosshook install --help")
    bundle = Bundle(policy.about, [], single_file(policy), [], [], notes)
    for agent_id in chosen:
        builder = Builder(policy, agent(agent_id))
        try:
            bundle.plugins.append(builder.build())
        except UnsupportedError as why:
            (bundle.omissions if agent_id in chosen.listed else bundle.skipped).append(
                Omission(agent_id, "plugin", str(why))
            )
        bundle.omissions.extend(builder.omissions)
    notes[:] = dict.fromkeys(notes)
    return bundle


def output_folder(out: str | Path, what: str, example: str) -> Path:
    """Refuses a file, and a project."""
    folder = Path(out).expanduser().resolve()
    if not next(path for path in (folder, *folder.parents) if path.exists()).is_dir():
        raise CrosshookError(f"{out} is not a folder")
    if (folder / "crosshook.toml").exists():
        raise CrosshookError(f"{out} is a project; give the {what} a folder of its own, such as {example}")
    return folder


def write(bundle: Bundle, out: str | Path, *, dry_run: bool = False) -> Plan:
    """Makes `out` hold the bundle. What an earlier build left there is removed; nothing else is touched."""
    folder = output_folder(out, "bundle", "dist")
    claims = [OwnedFile(folder / name, file.data, file.executable) for name, file in bundle.files.items()]
    for path in {claim.path.parent for claim in claims} | {claim.path for claim in claims if claim.path.is_symlink()}:
        if not path.resolve().is_relative_to(folder):
            raise CrosshookError(f"{path} leads out of {out} through a link. Nothing was written.")
    with locked(folder):
        planned = plan(claims, root=folder, ledger=folder / OUTPUT_LEDGER, confine=True)
        if not dry_run:
            apply(planned)
    return planned
