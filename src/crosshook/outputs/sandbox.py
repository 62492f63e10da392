"""`[sandbox]` as the settings of the agents that have a sandbox of their own."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent, every_agent, select
from crosshook.adapters.sandboxing import CODE, STATE, Wanted
from crosshook.config import Config, Scope, resolve
from crosshook.config.sandbox import has_its_own_sandbox, paths_under
from crosshook.config.sources import originals_in
from crosshook.editing import Claim, Member, read_data, value_at
from crosshook.editing.claims import Contribution
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.sandbox.caches import CACHES, ON_MACOS, in_use
from crosshook.runtime.secrets.logins import usual_logins


class Native(NamedTuple):
    """What becomes of the table in one agent."""

    agent: Agent
    file: Path
    claims: list[Claim]
    off: str | None = None  # why its sandbox is not ours
    note: str | None = None


def contribute(config: Config) -> Contribution:
    found = list(natives(config))
    notes = [each.note for each in found if each.note]
    notes += [f"[sandbox] does not hold on {each.agent.id}: {each.off}." for each in found if each.off]
    others = [each.id for each in _agents(config) if not has_its_own_sandbox(each.id)]
    named = ", ".join(others) if len(others) < 8 else "any other agent"
    notes += [f"For {named}, only this confines a script: crosshook run -- AGENT"] if others else []
    return Contribution([claim for each in found for claim in each.claims], notes, [])


def make_what_is_opened(config: Config) -> None:
    """A folder that is missing cannot be made from inside, which is where Droid runs even our hooks."""
    for folder in (*in_use(), CODE, STATE) if any(each.claims for each in natives(config)) else ():
        with suppress(OSError):  # a read-only home
            Path(folder).expanduser().mkdir(0o700, parents=True, exist_ok=True)


def _agents(config: Config) -> list[Agent]:
    tables = resolve(config).tables("sandbox")
    return (
        select([each for _, origin in tables for each in origin.layer.config.default_agents]).hooked() if tables else []
    )


def natives(config: Config) -> Iterator[Native]:
    for each in (each for each in _agents(config) if has_its_own_sandbox(each.id)):
        yield _native(config, each)


def _native(config: Config, each: Agent) -> Native:
    scope, code, own = config.scope, each.code("sandbox"), each.facts("sandbox")["own"]
    assert code
    in_the_home = each.home_path(own["user"])
    file = in_the_home if scope.user else scope.root / own["project"]
    theirs, at_home = originals_in(scope).data_of(file), {} if scope.user else _users_own(in_the_home)
    has_ours = value_at(theirs, own["opened"]) is None and value_at(read_data(file), own["opened"]) is not None
    # What a team has written stays, whatever one person's home says, or each sync would undo another's.
    for path, settings in ((file, theirs), (in_the_home, {} if has_ours or not own["one_choice"] else at_home)):
        if key := code.switched_off_by(settings):
            return Native(each, file, [], f"{scope.shown(path)} has a {key} of its own, which stays")
    set_up_in = file if code.is_set_up(theirs) else in_the_home if code.is_set_up(at_home) and not has_ours else None
    claims = code.claims(file, _wanted(config, each, repairs=not set_up_in))
    claims = [one for one in claims if not isinstance(one, Member) or value_at(theirs, one.keys) is None]
    if not set_up_in:
        return Native(each, file, claims)
    note = f"{scope.shown(set_up_in)} sets up a sandbox of its own, so for {each.id} no path or network is opened."
    return Native(each, file, claims, note=note)


def _users_own(file: Path) -> dict[str, Any]:
    try:
        return originals_in(Scope.home()).data_of(file)
    except CrosshookError:  # the agent cannot read it either
        return {}


def _wanted(config: Config, each: Agent, *, repairs: bool) -> Wanted:
    layers = resolve(config).layers
    hide, writable = ([path for path, _ in paths_under(key, layers)] for key in ("hide", "writable"))
    logins = [*usual_logins(), *(path for one in every_agent() for path in one.facts("sandbox").get("logins", ()))]
    settings = each.facts("sandbox")["own"]["user"]
    hidden = [*(path for path in sorted(set(logins)) if path not in (*writable, settings)), CODE, STATE, *hide]
    opened = [*(folder for folders in CACHES.values() for folder in folders), *ON_MACOS, *writable] if repairs else []
    allowed = [path for path in opened if not any(f"{path}/".startswith(f"{one}/") for one in hidden)]
    scripts = [PurePosixPath(hook.within, hook.script) for hook, _ in resolve(config).hooks if hook.script]
    handlers = [str(path) for path in scripts if path.parts[0] not in ("/", "..", ".crosshook")]
    kept = [] if config.scope.user else [".crosshook", *sorted(set(handlers) - set(writable))]
    return Wanted(list(dict.fromkeys(hidden)), list(dict.fromkeys(allowed)), kept, repairs)
