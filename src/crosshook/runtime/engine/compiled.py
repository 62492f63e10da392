"""What passes between the command line and the launcher: hooks.json, and a trace in brief.

The runtime imports this under `TYPE_CHECKING` only.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict

from crosshook.runtime.codec.specs import Mark

ListScope = Literal["project", "user", "bound", "plugin", "managed"]


class _EveryHook(TypedDict):
    name: str
    command: str
    agents: list[str]  # those whose config holds the entry
    events: list[str]
    tools: list[str]  # empty for every kind
    listings: bool  # whether it wants tools that only list names
    timeout: float
    on_error: str


class ImportedFrom(TypedDict):
    owner: str
    file: str
    heard_by: list[str]
    returned: bool


class CompiledHook(_EveryHook, total=False):
    """One of three sorts: a `builtin`, a Python `file` with `arguments`, or else any `command`."""

    mode: Literal["observe"]
    watch: list[str]
    matcher: str
    matcher_kinds: dict[str, list[str]]  # what else it takes: by agent, or for any other
    paths: list[str]
    protocol: str  # the agent that `command` was written for
    natives: list[str]  # that agent's events which it listens to
    approve_in: list[str]
    builtin: str
    judges: bool
    records: bool
    withholds: bool  # if it breaks after a tool, the model does not get the output
    table: dict[str, Any]  # in place of the built-in's table in `tables`
    file: str
    arguments: list[str]
    base: str  # from the root: the pack or package that paths in a built-in's table start from
    within: str  # from the root: the package that it applies to, and runs in
    final: bool  # no person can lift its stops
    not_in: list[str]  # agents that run it from their own file, even where they also run our entry in another's
    missed_by: str  # its own agent, which does not read its file when started in a subfolder
    imported: ImportedFrom  # only where an agent among `agents` may run it by itself
    obstacle: str  # why it cannot be run, which the launcher finds out


class _EveryConsent(TypedDict):
    agents: list[str]  # or "all"
    files: list[str]  # those of the pins that are its own
    copies: list[str]  # these, and the files beside them that they name
    moved: dict[str, str]  # words of its command, and the copies that they become
    command: str  # as it runs from those


class Consent(_EveryConsent, total=False):
    """A person's consent to one part of a bound repo's policy."""

    hook: CompiledHook  # for a whole hook: that which runs on if it is changed
    in_place: list[str]  # those of `files` that even its copy would run from the checkout


class EntryFacts(TypedDict, total=False):
    """What the launcher knows of one agent's entries."""

    budgets: dict[str, float]  # by native event
    guests: dict[str, list[Mark]]  # the agents that also run these entries, and how to know their payloads
    file: str
    tags: dict[str, str]  # by event: text that the entry in `file` holds
    # For an agent that needs a binding in subfolders: the signs that it is installed, and the event at which to say so.
    programs: list[str]
    folders: list[str]
    tells_at: str
    hands_on: bool  # to the user's own hooks, which the project's file hides


class CompiledPack(TypedDict, total=False):
    """What the audit log says of a pack."""

    rev: str
    commit: str  # its start
    content: str  # the start of the copy's hash, for a pack that came from no commit, or whose pin was edited
    edited: Literal["pin"]  # so its `rev` and `commit` are only someone's word, and are left out
    mode: Literal["observe", "skipped"]  # the latter when `skip` leaves nothing in force
    skipped: str  # the names of those hooks and rules. Earlier releases read no list here
    agents: list[str]  # those that its hooks reach, if it has any


class _EveryList(TypedDict):
    version: int
    scope: ListScope
    hooks: list[CompiledHook]
    tables: dict[str, Any]
    hosts: dict[str, str]  # an agent that is served by another's entry, and that other
    entries: dict[str, EntryFacts]


class CompiledList(_EveryList, total=False):
    protected: list[str]
    source: str  # the checksum of the crosshook.toml that it was compiled from
    sources: dict[str, str]  # the same for each package's, by its folder
    release: str
    packs: dict[str, CompiledPack]  # by name
    repair: str
    # Of a bound list: the repo, its name in the state folder, and the agents.
    base: str
    key: str
    bound: list[str]
    trust: dict[str, list[str]]  # for each agent that reads a project's hooks: the files with its record of trust
    consents: dict[str, Consent]  # by part
    pins: dict[str, str | None]  # the hash of each accepted file


class TraceSummary(TypedDict):
    """What `try` needs to know beyond the agent's reply."""

    asked: str  # the outcome that the hooks combined to
    told: str  # what that degraded to
    degraded: list[str]
    would: str | None
    failures: dict[str, str]  # by hook
    notices: list[str]
