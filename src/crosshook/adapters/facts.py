"""The types of an agent's TOML files. `_schemas/` says what each key means, and a test keeps the two alike."""

from typing import Any, Required, TypedDict


class HookFile(TypedDict, total=False):
    file: Required[str]
    keys: Required[list[str]]
    unless: str


Switch = TypedDict(
    "Switch",
    {
        "files": list[str],
        "key": list[str],
        "is": bool,
        "holds": str,
        "variable": str,
        "first_decides": bool,
        "user_hooks_only": bool,
    },
    total=False,
)


class Profiles(TypedDict):
    home: str
    active: str
    folder: str


class SettingPlace(TypedDict):
    files: list[str]
    keys: list[str]


class EntryStyle(TypedDict, total=False):
    keys: dict[str, Any]
    when_shut: dict[str, Any]
    members: dict[str, Any]
    grouped: bool | list[str]
    event_key: str
    matcher: bool
    watch_event: str
    timeout_key: str
    timeout_unit: int
    max_timeout: dict[str, int]
    trusts_bytes: bool
    fixed: bool
    label_key: str
    name_key: str
    start_at_variable: bool
    wrap: bool
    finds_bash: bool
    polyglot: bool
    powershell_key: str
    other_command_keys: list[str]
    scripts_from: str
    template: str
    beside: dict[str, Any]


class AdoptFacts(TypedDict, total=False):
    signs: list[str]
    hook_files: list[str]
    timeout: float
    milliseconds_from: int
    fails_shut: bool
    own_events: list[str]
    permission_files: list[str]
    ignore_files: list[str]
    code: list[str]


class Loader(TypedDict):
    other_events: list[str]


class WiringFacts(TypedDict, total=False):
    programs: list[str]
    folders: list[str]
    moved_by: dict[str, str]
    moved_on_windows: dict[str, str]
    profiles: Profiles
    main_checkout: bool
    first_version: str
    loader: Loader
    no_hooks: str
    shares: str
    root_only: bool
    home_needs_no_trust: bool
    root_only_unless: SettingPlace
    tolerates: list[str]
    survives: list[str]
    survives_at_other_events: list[str]
    one_layout: bool
    only_keys: list[str]
    setting_types: dict[str, str]
    step: str
    trust: str
    user_step: str
    project: HookFile
    user: HookFile
    off: list[Switch]
    entry: EntryStyle
    adopt: AdoptFacts


class Limit(TypedDict):
    size: int
    unit: str
    effect: str


class FileSetting(TypedDict, total=False):
    files: Required[list[str]]
    keys: Required[list[str]]
    replaces: bool


class PathRuleForm(TypedDict, total=False):
    file: Required[str]
    form: Required[str]
    also: str


class InstructionFiles(TypedDict, total=False):
    reads: list[str]
    first_of: list[list[str]]
    fallback: list[str]
    imports_in: list[str]
    repeats_imports: bool
    import_in: str
    setting: FileSetting
    keep: FileSetting
    own: str
    only_if_it_exists: bool
    why: str
    in_a_subfolder: str
    limit: Limit
    rules: PathRuleForm


class InstructionFacts(TypedDict, total=False):
    basis: Required[str]
    limit: Limit
    project: Required[InstructionFiles]
    user: Required[InstructionFiles]


class NeededKey(TypedDict):
    keys: list[str]
    value: Any


class PermissionFacts(TypedDict, total=False):
    model: Required[str]
    basis: Required[str]
    why: str
    project: list[str]
    user: list[str]
    user_darwin: list[str]
    user_win32: list[str]
    note: str
    ordered: bool
    shorthand: str
    allow_beats_ask: bool
    other_layers: list[str]
    backstop_misses: list[str]
    can: dict[str, list[str]]
    cannot: dict[str, str]
    needs: list[NeededKey]


# A part's table is handed whole to `render_prompt` and `render_server`, which take any mapping.
PartForm = dict[str, Any]


class PartFacts(TypedDict, total=False):
    basis: Required[str]
    skill: PartForm
    command: PartForm
    subagent: PartForm
    mcp: PartForm


class PluginHooks(TypedDict, total=False):
    file: Required[str]
    keys: Required[list[str]]
    variable: Required[str]
    pasted: bool
    declare: dict[str, Any]


class PluginInstructions(TypedDict, total=False):
    path: Required[str]
    declare: dict[str, Any]
    max_bytes: int


class BundleFacts(TypedDict, total=False):
    none: str
    basis: str
    manifest: str
    members: dict[str, Any]
    marketplace: str
    listing: dict[str, Any]
    named_folder: bool
    install: list[str]
    step: str
    validate: str
    code: dict[str, str]
    permissions: str
    cannot: dict[str, str]
    hooks: PluginHooks
    skill: PartForm
    command: PartForm
    subagent: PartForm
    mcp: PartForm
    instructions: PluginInstructions


class Pin(TypedDict):
    key: list[str]
    value: bool


class ManagedFacts(TypedDict, total=False):
    basis: str
    file: dict[str, str]
    keys: list[str]
    command_key: str
    name: str
    pin: list[Pin]
    ways_out: list[str]
    note: str


class OwnSandbox(TypedDict):
    project: str
    user: str
    ways_out: list[str]
    one_choice: bool
    opened: list[str]
    outranked_by: list[str]
    programs: list[str]


class SandboxFacts(TypedDict, total=False):
    state: list[str]
    logins: list[str]
    run_later: list[str]
    own_copy: list[str]
    private: list[str]
    no_stand_in: list[str]
    own: OwnSandbox
