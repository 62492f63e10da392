"""Gives the agents of a later `init` the policy that the project already has."""

from collections.abc import Iterator
from typing import Any

from crosshook.adapters.registry import select
from crosshook.commands.adopting.draft import Draft
from crosshook.commands.installing import add_hook, hook_agents
from crosshook.commands.permissions import BACKSTOP
from crosshook.config.checking import Route
from crosshook.config.hooks import ALL, Hook, as_list
from crosshook.config.patterns import permission_groups
from crosshook.outputs.permissions.claims import preview_in


def extend_to_targets(draft: Draft) -> None:
    """What was for every agent so far is for these too. What names fewer, or allows something, stays."""
    editor = draft.editor
    earlier = _agents_so_far(draft)
    new = [word for word in draft.targets if word == ALL or word not in earlier]
    if not earlier or not set(select(draft.targets)) - earlier:
        return
    if "agents" in editor.data:
        editor.set(("agents",), _joined(editor.data["agents"], new))
    kept = []
    for route, table, name in list(_tables(draft)):
        listed = select(table.get("agents", ALL))
        allows = any(rule.strip().lower().startswith("allow") for rule in table.get("rules", ()))
        if set(select(new)) <= set(listed):
            continue
        if earlier <= set(listed) and not allows:
            editor.set((*route, "agents"), _joined(table["agents"], new))
        elif not allows:
            kept.append(name)
    _add_backstop(draft, new)
    if kept:
        draft.notes.append(f"These name their own agents, and so skip {', '.join(new)}: {', '.join(kept)}.")


def _agents_so_far(draft: Draft) -> set[str]:
    """Those of the file's default, or else those that its hooks are for."""
    data = draft.editor.config.data
    lists = (
        [data["agents"]] if "agents" in data else [hook.agents for hook in draft.editor.config.hooks if not hook.route]
    )
    return {name for listed in lists for name in select(listed)}


def _joined(listed: str | list[str], new: list[str]) -> list[str]:
    return [ALL] if ALL in new else list(dict.fromkeys([*as_list(listed), *new]))


def _tables(draft: Draft) -> Iterator[tuple[Route, dict[str, Any], str]]:
    """Each hook, import, rule and group of permissions, with what to call it."""
    data = draft.editor.data
    for index, table in enumerate(data.get("hook", ())):
        if table["command"] != BACKSTOP:
            yield ("hook", index), table, f'hook "{Hook.from_table(table).name}"'
    for index, table in enumerate(data.get("import", ())):
        yield ("import", index), table, f"the import of {table.get('hooks') or table['permissions']}"
    for index, table in enumerate(data.get("rule", ())):
        yield ("rule", index), table, f"rule {table.get('name', index + 1)}"
    for route, group in permission_groups(data.get("permissions", {})):
        yield from [(route, group, group["rules"][0])] if group.get("rules") else ()


def _add_backstop(draft: Draft, new: list[str]) -> None:
    """For the deny and ask rules that a new agent's own config cannot hold."""
    editor, needing = draft.editor, []
    for _, group in permission_groups(editor.data.get("permissions", {})):
        agents = [name for name in select(new) if name in select(editor.agents_of(group))]
        found = preview_in(editor.config, group.get("rules", ()), agents, backstop=True) if agents else []
        needing += [each.agent for each in found if any(one.backstop and not one.native for one in each.placements)]
    if needing or any(hook.builtin == "permissions" for hook in editor.config.hooks):
        name = next((hook.name for hook in editor.config.hooks if hook.builtin == "permissions"), "permissions")
        if listed := hook_agents(needing or new).listed:
            add_hook(editor, listed, {"name": name, "command": BACKSTOP})
