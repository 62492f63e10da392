"""`[[import]]`: the hooks and permission rules that stay in an agent's own file, as layers for the other agents."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from crosshook.config.checking import Route
from crosshook.config.hooks import ALL, Hook, Imported, as_list
from crosshook.config.imports.hooks import read_hooks
from crosshook.config.imports.rules import read_rules
from crosshook.config.imports.source import Source
from crosshook.config.model import IMPORT, Config, Layer
from crosshook.config.sources import Sources
from crosshook.editing import decode
from crosshook.editing.text import line_at
from crosshook.runtime.codec.dialect import agent_ids


def sources_of(config: Config) -> list[Source]:
    """Read once for each config."""
    memo: dict[str, list[Source]] = {} if config.memo is None else config.memo
    if "imports" not in memo:
        memo["imports"] = _read(config) if config.data.get("import") else []
    return memo["imports"]


def _read(config: Config) -> list[Source]:
    if config.scope.user:
        raise config.error(("import", 0), "only a project imports")
    files = Sources(config.scope)
    sources = [Source(config, index, files) for index in range(len(config.data["import"]))]
    read_hooks([source for source in sources if source.kind == "hooks"], config.hooks)
    for source in (source for source in sources if source.kind == "permissions"):
        read_rules(source, files.theirs)
    return sources


def imports_of(config: Config) -> Iterator[Layer]:
    for source in sources_of(config):
        data = {"permissions": _permissions(source)} if source.rules else {}
        hooks = (_backstop(source, data["permissions"]),) if source.rules else tuple(source.hooks)
        scope = config.scope._replace(file=source.file)
        locate = partial(_line_of_a_rule, source) if source.rules else None
        yield Layer(f"{IMPORT} {source.owner}", Config(scope, source.raw, data, hooks, locate=locate))


def _permissions(source: Source) -> dict[str, Any]:
    rules = {str(one.rule): one for one in reversed(source.rules)}
    exceptions = {text: list(one.exceptions) for text, one in rules.items() if one.exceptions}
    return {
        "agents": list(dict.fromkeys([*source.agents, source.owner])),
        "rules": list(dict.fromkeys(str(one.rule) for one in source.rules)),
        "file": source.file,
        **({"exceptions": exceptions} if exceptions else {}),
    }


def _backstop(source: Source, table: dict[str, Any]) -> Hook:
    hook = Hook.from_table({"command": "builtin:permissions", "agents": table["agents"]})
    imported = Imported(source.owner, source.file)
    name = f"{source.owner}:permissions"
    return hook._replace(name=name, table=table, route=("permissions",), imported=imported, not_in=(source.owner,))


def _line_of_a_rule(source: Source, route: Route) -> int:
    text, rules = decode(source.raw or b"", source.path).text, _permissions(source)["rules"]
    wanted = rules[route[2]] if len(route) > 2 else rules[0]
    written = next(one.text for one in source.rules if str(one.rule) == wanted)
    return line_at(text, max(text.find(written), text.find(written.partition(": ")[2] or written), 0))


def as_tables(config: Config) -> dict[str, Any]:
    """Its data with the imports written out, for a pack or a package: no agent reads its own file there."""
    data, sources = dict(config.data), sources_of(config._replace(memo=None))
    data.pop("import", None)
    hooks = [_table(hook, source) for source in sources for hook in source.hooks]
    hooks = [table for table in hooks if table["agents"]]
    plain = [(each, [str(one.rule) for one in each.rules if not one.exceptions]) for each in sources]
    groups = [{"agents": [*source.agents, source.owner], "rules": rules} for source, rules in plain if rules]
    if hooks:
        data["hook"] = [*data.get("hook", ()), *hooks]
    if groups:
        table = data.get("permissions", {})
        data["permissions"] = {**table, "group": [*table.get("group", ()), *groups]}
    return data


def _table(hook: Hook, source: Source) -> dict[str, Any]:
    twins = set(hook.not_in) - {source.owner}
    listed = agent_ids() if ALL in hook.agents and twins else hook.agents
    given = {"matcher": hook.matcher, "approve_in": list(hook.approve_in)}
    return {
        **{key: getattr(hook, key) for key in ("name", "command", "protocol", "timeout", "on_error", "mode")},
        **{key: value for key, value in given.items() if value},
        "events": list(hook.natives),
        "agents": [each for each in listed if each not in twins],
    }


def stray_settings(config: Config) -> Iterator[str]:
    """Names that lead nowhere since the agent's file was edited. That is no error, as `sync` is to follow it."""
    for source in (source for source in sources_of(config) if source.kind == "hooks"):
        for name in (*source.table.get("hook", {}), *as_list(source.table.get("skip", ()))):
            if name not in source.names:
                there = ", ".join(source.names) or "none"
                yield f'crosshook.toml names the hook "{name}", which {source.file} lacks. Its hooks are: {there}.'
