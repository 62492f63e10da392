"""Builds a bundle in memory, and writes it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import agent, every_agent, select
from crosshook.config import Scope, load
from crosshook.config.hooks import ALL
from crosshook.editing import OwnedFile, Plan, apply, locked, plan
from crosshook.outputs.bundles.plugin import Builder, Omission, Plugin
from crosshook.outputs.bundles.policy import About, Contents, context_event
from crosshook.outputs.parts.files import OUTPUT_LEDGER
from crosshook.outputs.parts.model import SourceFile, UnsupportedError
from crosshook.outputs.wiring.command_lines import Location
from crosshook.runtime.errors import CrosshookError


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


def single_file(policy: Contents) -> bytes | None:
    """None when there is no hook to run."""
    agents = [each for each in every_agent() if each.has_hooks]
    hooks = policy.hooks_for(agents)
    for event in ("session_start", "prompt_submit"):
        instructed = [each for each in agents if each.id in policy.instructed and context_event(each) == event]
        hooks += [policy.instructions_hook(instructed, event)] if instructed else []
    if not hooks:
        return None
    name = policy.about.name
    files = policy.folder(hooks, Location(repair=f"get a new copy of {name}.py"))
    rows = "".join(f"    {path!a}: ({file.executable}, {file.data!r}),\n" for path, file in sorted(files.items()))
    stamp = f"{name}-{policy.about.version}-{hashlib.sha256(rows.encode()).hexdigest()[:16]}"
    template = (Path(__file__).parent / "templates/single.py").read_text("utf-8")
    return template.replace('BUILD = ""', f'BUILD = "{stamp}"').replace("= {}  # the files", f"= {{\n{rows}}}").encode()
