"""The table that a built-in handler is given, and values as people write them."""

import re
from typing import Any

from crosshook.config.checking import Route
from crosshook.config.model import Config
from crosshook.runtime.effects.unhooked import SETTING
from crosshook.runtime.rules.permissions import Rule, parse_rule


def table_for(config: Config, name: str) -> Any:
    """With the file's top-level settings worked in."""
    table = config.data.get(name, {})
    if name == "permissions" and name in config.data and "agents" in config.data:
        default = {"agents": list(config.default_agents)}
        table = default | table | {"group": [default | each for each in table.get("group", ())]}
    if name in ("guard", "permissions") and SETTING in config.data:
        table = table | {SETTING: config.data[SETTING]}
    return table


def checked_rules(config: Config, route: Route, group: dict[str, Any]) -> list[Rule]:
    """The rules of one of the `permission_groups`. An error names the faulty rule's line."""
    rules = []
    for index, text in enumerate(group.get("rules", ())):
        try:
            rules.append(parse_rule(text))
        except ValueError as error:
            raise config.error((*route, "rules", index), str(error)) from None
    return rules


def as_written(key: str, value: Any) -> str:
    """A setting, to show to a person, who wrote `true` and not Python's `True`."""
    return f"{key} = {str(value).lower() if isinstance(value, bool) else repr(value)}"


def length_of_time(text: str) -> int | None:
    """The seconds in 30m, 2h, 7d and their like."""
    found = re.fullmatch(r"(\d{1,15}) ?([smhdw])", text.strip().lower())
    return int(found[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}[found[2]] if found else None
