"""The shape of dialect.json, for the type checker. adapters/_schemas/dialect.json says what each key means.

Import this under `TYPE_CHECKING` only: `typing` costs more than a hook call may take.
"""

from __future__ import annotations

from typing import Any, Literal, TypedDict

# The answers that an event may have a reply form for.
FormName = Literal["allow", "deny", "escalate", "escalate_rewritten", "transform", "vouch", "warn", "context", "halt"]
# What one of a tool's arguments may hold.
Role = Literal[
    "command", "cwd", "path", "new_path", "content", "old", "new", "edits", "patch", "url",
    "mcp_server", "mcp_tool", "arguments",
]  # fmt: skip
Fields = dict[str, list[str]]
ReplyForm = dict[str, Any]

Becomes = TypedDict("Becomes", {"event": str, "if": str, "is": Any, "is_not": Any, "loses": list[str]}, total=False)
_Within = TypedDict("_Within", {"in": str}, total=False)


class ToolSpec(_Within, total=False):
    kind: str
    also: str
    action: str | None
    within: str
    tool: str  # of a variant, as is `when`
    when: dict[str, Any]
    names_only: bool
    shell: str
    language: str
    discards: str
    skips: list[str]
    other_names: Fields  # not in the file: the dialect's `argument_names`
    command: str
    cwd: str
    path: str
    new_path: str
    content: str
    old: str
    new: str
    edits: str
    patch: str
    url: str
    mcp_server: str
    mcp_tool: str
    arguments: str


class EventSpec(TypedDict, total=False):
    event: str
    wire: bool
    asks_at: str
    follows: str
    tool: str
    kinds: list[str]
    fields: Fields
    file: ToolSpec
    becomes: Becomes
    unsent: list[str]
    allow: str
    deny: str
    escalate: str
    escalate_rewritten: str
    transform: str
    vouch: str
    warn: str
    context: str
    halt: str


class Mark(TypedDict, total=False):
    sure: bool
    has: list[str]
    lacks: list[str]
    transcript: str
    env: str


class McpNaming(TypedDict, total=False):
    prefix: str
    separator: str
    arguments: str


class UnhookedRoute(TypedDict, total=False):
    tool: str
    why: str
    opened_by: str


class Safeguards(TypedDict, total=False):
    flags: list[str]
    values: list[str]
    requests: dict[str, Any]
    shared_files: list[str]
    own_keys: list[str]


class ScriptProtocol(TypedDict, total=False):
    variables: list[str]
    runs_at_root: bool
    in_turn: bool
    lists_names: bool
    matched_on: dict[str, str]
    tool_aliases: dict[str, list[str]]
    spellings: dict[str, str]
    runs_at: dict[str, str]
    usual: dict[str, dict[str, str]]
    copies: dict[str, Any]
    lower_case_form: dict[str, dict[str, Any]]
    reads_either_stream: bool
    spreads_input: bool
    shows_file: dict[str, str]
    text_is_context: list[str]
    also_reads: dict[str, list[ReplyForm]]
    signs: list[str]


class TerminalSigns(TypedDict):
    flags: dict[str, int]
    unless: list[str]


class OwnRules(TypedDict):
    form: str
    files: list[str]


class OwnPrompts(TypedDict):
    files: list[str]
    line: str


class RunsItself(TypedDict, total=False):
    tools: dict[str, str]
    loses: dict[str, str]
    unless_variables: list[str]
    unless_files: list[str]
    unless_word: str


class DialectData(TypedDict, total=False):
    name: str
    notes: list[str]
    extends: str
    shares_tools: bool
    codec: bool
    reshapes: bool
    marks: list[Mark]
    also_runs: list[str]
    runs_itself: dict[str, RunsItself]
    trusts_each_hook: bool
    project_variable: str
    runs_hooks_elsewhere: bool
    asks_in_modes: list[str]
    asks_at_a_terminal: TerminalSigns
    replies_unless: list[str]
    prompting_tools: list[str]
    shows_one_line: bool
    requests_every_permission: bool
    shell_start_variable: str
    shows_failed_commands: bool
    defers: bool
    context_prolongs: bool
    refuses_unknown_keys: bool
    vouches_rewritten: bool
    vouches_when_asking: bool
    tidies: list[str]
    may_stop_tidying: bool
    takes_literally: list[str]
    keeps_blanks_in_patches: bool
    own_prompts: OwnPrompts
    own_rules: OwnRules
    context_limit: int
    json_output: bool
    starts_unlinked_sessions: list[str]
    exit_code: dict[str, Any]
    version: dict[str, str]
    stop_active_after: int
    fields: Fields
    envelope: dict[str, Any]
    unsent: list[str]
    sent_with_shell: list[str]
    output_shapes: dict[str, Any]
    scripts: ScriptProtocol
    replies: dict[str, ReplyForm]
    events: dict[str, EventSpec]
    tools: dict[str, ToolSpec]
    variants: list[ToolSpec]
    mcp: McpNaming
    argument_names: Fields
    output_keys: list[str]
    harmless_tools: list[str]
    keeps_folder: bool
    hides: str
    saves_late: bool
    unhooked: list[UnhookedRoute]
    safeguards: Safeguards
    protect: list[str]
