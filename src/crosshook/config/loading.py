"""Reads crosshook.toml."""

from crosshook import __version__
from crosshook.config.checking import VERSION, first_fault
from crosshook.config.hooks import ALL, SKIPPED, Hook, HookError
from crosshook.config.model import Config
from crosshook.config.patterns import first_slip
from crosshook.config.scope import Scope, last_compiled
from crosshook.editing import parse_data, read_bytes
from crosshook.editing.ledger import refuse_newer
from crosshook.editing.sides import first_marker, is_conflicted
from crosshook.editing.text import refusal
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.errors import CrosshookError


def load(scope: Scope) -> Config:
    return parse(scope, read_bytes(scope.source))


def parse(scope: Scope, raw: bytes | None) -> Config:
    return with_hooks(checked(scope, raw))


def checked(scope: Scope, raw: bytes | None) -> Config:
    """Read and held to the schema, with no hooks yet."""
    if raw is None:
        return Config(scope, None, {})
    try:
        data = parse_data(raw, scope.source)
    except CrosshookError:
        if is_conflicted(raw):
            line = first_marker(raw.decode(errors="replace"))
            raise refusal(scope.source, "a merge conflict starts here", "Settle it, run crosshook sync", line) from None
        raise
    config = Config(scope, raw, data)
    version = config.data.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        raise config.error(("version",), f"this crosshook reads version {VERSION}, not {version!r}; upgrade crosshook")
    compiled = last_compiled(scope)
    # What this very release has synced passed the schema, and importing jsonschema would double `sync --check`.
    passed = (compiled.get("release"), compiled.get("source")) == (__version__, source_checksum(raw))
    fault = None if passed else first_fault(config.data)
    if fault:
        refuse_newer(compiled.get("release"), scope.folder)
        raise config.error(*fault)
    return config


def with_hooks(config: Config) -> Config:
    if slip := first_slip(config.data):
        raise config.error(*slip)
    hooks: dict[str, Hook] = {}
    default = {"agents": config.default_agents}
    for index, table in enumerate(config.data.get("hook", ())):
        if table.get("mode") == SKIPPED:
            continue
        try:
            hook = Hook.from_table(default | table)
            hook = hook if index == len(hooks) else hook._replace(route=("hook", index))
        except HookError as error:
            raise config.error(
                ("hook", index, error.key) if error.key in table else ("hook", index), str(error)
            ) from None
        if hooks.setdefault(hook.name, hook) is not hook:
            raise config.error(("hook", index), f'two hooks are named "{hook.name}"; give one a name of its own')
    if config.data.get("guard", {}).get("mode") == "observe":
        hooks.update({name: hook._replace(mode="observe") for name, hook in hooks.items() if hook.builtin == "guard"})
    if "rule" in config.data:
        from crosshook.config.rules import hooks_for_rules

        hooks.update({hook.name: hook for hook in hooks_for_rules(config)})
    if "sandbox" in config.data:
        from crosshook.config.sandbox import hooks_for_the_sandbox

        hooks.update({hook.name: hook for hook in hooks_for_the_sandbox(config)})
    if "max_gigabytes" in config.data.get("undo", {}) and not config.scope.user:
        what = '"max_gigabytes" is for the whole machine, so it belongs in your own ~/.config/crosshook/crosshook.toml'
        raise config.error(("undo", "max_gigabytes"), what)
    return config._replace(hooks=(*hooks.values(), *_for_on_change(config, list(hooks.values()))), memo={})


def _for_on_change(config: Config, hooks: list[Hook]) -> list[Hook]:
    """It needs builtin:undo, in every agent that it is for. So do `changed` and `unchanged`."""
    is_guarding = "on_change" in config.data.get("guard", {})
    needing = [hook for hook in hooks if {"on_change", "needs_undo"} & {*(hook.table or ())}]
    needing += [hook for hook in hooks if is_guarding and hook.builtin == "guard"]
    wired = {each for hook in hooks if hook.builtin == "undo" for each in hook.agents}
    agents = [each for hook in needing for each in hook.agents if not wired & {each, ALL}]
    if not agents:
        return []
    hook = Hook.from_table({"command": "builtin:undo", "agents": agents})
    return [hook._replace(name="undo:on_change", route=needing[0].route or ("guard",))]
