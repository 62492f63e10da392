"""`guard init`: wires the guard for the agents on this machine, and gives each outside head a policy to start from."""

from collections.abc import Sequence
from pathlib import Path

from crosshook.commands.installing import add_builtins, add_hook, hook_agents, refuse_nested
from crosshook.config import Config, ConfigEditor, Scope, load
from crosshook.config.hooks import names
from crosshook.config.scope import home_path, ledger_path, ledger_root
from crosshook.editing import Change, Plan, apply, read_bytes
from crosshook.outputs.sync import SyncResult, sync
from crosshook.outputs.sync.binding import Cover
from crosshook.runtime.builtins.guard.settings import CANARY, HEADS, GuardSettings
from crosshook.runtime.errors import CrosshookError

_STARTERS = Path(__file__).with_name("starters")


def init(scope: Scope, agents: Sequence[str], heads: Sequence[str] = (), *, dry_run: bool = False) -> SyncResult:
    """`heads`, when given, replaces the enabled heads. Running it again restores starter files that have gone."""
    refuse_nested(scope)
    chosen = hook_agents(agents)
    if not chosen.listed:
        raise CrosshookError("no agent with hooks was found on this machine. Name them: guard init --agents ID,ID")
    wanted = list(names(heads, HEADS, "head"))

    name = next((hook.name for hook in load(scope).hooks if hook.builtin == "guard"), "guard")

    def edit(editor: ConfigEditor) -> None:
        add_hook(editor, chosen.listed, {"name": name, "command": "builtin:guard"})
        add_builtins(editor, chosen.listed, "redact", "undo")
        if wanted:
            editor.set(("guard", "heads"), wanted)

    outcome = sync(scope, edit, dry_run=dry_run, cover=Cover(chosen.to_bind, [name] if wanted else []))
    starters = _plan_starters(outcome.config, outcome.notes)
    outcome.plans.append(starters)
    if starters.changes and not dry_run:
        apply(starters)
    return outcome


def _plan_starters(config: Config, notes: list[str]) -> Plan:
    """Starters are written once and then belong to the user, so no ledger claims them."""
    scope, changes = config.scope, []
    for path, starter in _starter_files(config).items():
        held, text = read_bytes(path), (_STARTERS / starter).read_bytes()
        if held is None:
            changes.append(Change(path, None, text))
        elif CANARY.encode() in text and CANARY.encode() not in held:
            notes.append(f"{scope.shown(path)} is yours and was left alone. Add the canary from {_STARTERS / starter}")
    return Plan(ledger_root(scope), ledger_path(scope), changes)


def _starter_files(config: Config) -> dict[Path, str]:
    scope, heads = config.scope, GuardSettings(config.data.get("guard", {})).heads
    files = {}
    if "risk" in heads:
        folder = home_path("~/.config/tirith") if scope.user else scope.root / ".tirith"
        files[folder / ("policy.yml" if (folder / "policy.yml").exists() else "policy.yaml")] = "tirith.yaml"
    if "policy" in heads:
        folder = scope.root / ".cupcake"
        files[folder / "policies/claude/crosshook.rego"] = "crosshook.rego"
        if not (folder / "policies/claude/system/evaluate.rego").exists():
            files[folder / "system/evaluate.rego"] = "evaluate.rego"
    return files
