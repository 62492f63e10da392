"""The guard's reasoning about one command, which is never run."""

from dataclasses import dataclass
from pathlib import Path

from crosshook.adapters.registry import select
from crosshook.config import Config, Scope, load
from crosshook.evidence.trying import scopes_in_force, try_event
from crosshook.reports.guard_health import guards_in_force, setting_of
from crosshook.runtime import testing
from crosshook.runtime.builtins.guard import examine
from crosshook.runtime.builtins.guard.examining import apply_rules
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.settings import LEVELS, GuardSettings
from crosshook.runtime.decision import OUTCOMES, word_for
from crosshook.runtime.effects.call_effects import Effects
from crosshook.runtime.effects.shell.model import shown
from crosshook.runtime.effects.shell.writes import shell_changes
from crosshook.runtime.event import Event

RESTS_ON_STATE = "This rests on the state of your files today. A [[check]] is judged as if there were work to lose."


@dataclass(frozen=True)
class Step:
    command: str
    directory: str
    run_by: str | None


@dataclass(frozen=True)
class Match:
    rule: str
    level: str
    words: str
    harm: str
    instead: str


@dataclass(frozen=True)
class Explanation:
    verdict: str  # deny, ask, warn or allow
    steps: list[Step]
    matches: list[Match]
    wired: bool
    reason: str | None = None  # when something other than the guard's rules decides
    rests_on_state: bool = False


def explain(command: str, project: Scope, cwd: Path, shell: str | None = None) -> Explanation:
    """Where a guard is wired, the verdict is that of `try`: every hook of the project's and the user's has its say."""
    wired = guards_in_force(project)
    files, content = shell_changes(command, str(cwd), shell)
    fields = {"command": command, "cwd": str(cwd), "files": files, "content": content, "shell": shell}
    event = Event("crosshook", "pre_tool", kind="shell", **fields)
    judges = [examine(event, setting_of(config, project.root, trial=True)) for config in wired or [load(project)]]
    found = (
        Match(each.rule.name, each.level, each.words, each.rule.harm, each.rule.instead)
        for judge in judges
        for each in judge.objections
    )
    matches = sorted(dict.fromkeys(found), key=lambda match: LEVELS.index(match.level))
    walked = judges[0].effects.commands
    steps = [Step(str(each), shown(each.cwd), each.parent.name if each.parent else None) for each in walked]
    own = matches[0].level if matches and matches[0].level != "off" else "allow"
    verdict, reason = (_tried(command, project, cwd, wired) if shell is None else None) or (own, None)
    on_state = any(judge.rests_on_state for judge in judges)
    return Explanation(verdict, steps, matches, bool(wired), None if verdict == own else reason, on_state)


def _tried(command: str, project: Scope, cwd: Path, wired: list[Config]) -> tuple[str, str] | None:
    """Through the entries of one agent for each guard."""
    hooks = [(config, hook) for config in wired for hook in config.hooks if hook.builtin == "guard"]
    agents = {each.id for config, hook in hooks for each in list(select(hook.agents).hooked())[:1]}
    answers = try_event(testing.shell(command, cwd=str(cwd)), sorted(agents), *scopes_in_force(project))
    answers = [each for each in answers if each.outcome in OUTCOMES]
    if not answers:
        return None
    answer = min(answers, key=lambda each: OUTCOMES.index(each.asked or each.outcome))
    outcome = answer.asked or answer.outcome
    observed = answer.would and f'it would be "{word_for(answer.would)}", but that hook only observes'
    unsynced = "the hooks in force say so. If you have changed crosshook.toml, run: crosshook sync"
    return {"escalate": "ask", "vouch": "allow"}.get(outcome, outcome), observed or answer.reason or unsynced


def rests_on_state(event: Event, project: Scope) -> bool:
    """Whether a guard in force asks git or the disk about this call."""
    setups = [setting_of(config, project.root, trial=True) for config in guards_in_force(project)]
    effects = Effects(event, str(project.root))
    judges = (Judge(effects, each, GuardSettings(each.table, each.project_table("guard"))) for each in setups)
    return any(apply_rules(judge).rests_on_state for judge in judges)
