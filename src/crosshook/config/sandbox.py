"""The paths of `[sandbox]`. Each is one file or folder, since that is all that a mount can cover."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from crosshook.config.agent_folders import facts_of
from crosshook.config.hooks import ALL, Hook
from crosshook.config.model import FOLDER, Config, Declared, Layer, Origin
from crosshook.runtime.codec.dialect import agent_ids
from crosshook.runtime.errors import CrosshookError


def paths_under(key: str, layers: tuple[Layer, ...]) -> Iterator[Declared[str]]:
    """Each starts at `~/` or `/`, or else at the project's root."""
    for layer in layers:
        for index, written in enumerate(layer.config.data.get("sandbox", {}).get(key, ())):
            path = _plain(written)
            within = layer.folder if layer.kind == FOLDER and not path.startswith("~") else ""
            yield Declared(posixpath.normpath(posixpath.join(within, path)), Origin(layer, ("sandbox", key, index)))


def _plain(written: str) -> str:
    path = re.sub(r"^\$(HOME|\{HOME\})(?=/|$)", "~", written).removesuffix("/**") or "/"
    if not path.isprintable() or re.search(r"[*?]|\{.*,.*\}|^[!$]|^~[^/]", path):
        raise CrosshookError(
            f'"{written}" is no plain path. Name one file or folder: from ~/, from /, or from the root'
        )
    if path.startswith("~") and ".." in path.split("/"):
        raise CrosshookError(f'"{written}" leaves the home folder. Give it from /')
    return posixpath.normpath(path)


def has_its_own_sandbox(agent_id: str) -> bool:
    return "own" in facts_of(agent_id, "sandbox")


def hooks_for_the_sandbox(config: Config) -> list[Hook]:
    """Checks the table. The agents whose own sandbox it turns on need builtin:sandbox."""
    table: dict[str, Any] = config.data["sandbox"]
    for key, index, written in [(name, *each) for name, paths in table.items() for each in enumerate(paths)]:
        with config.blaming(("sandbox", key, index)):
            if _plain(written) in ("~", "/") or (key == "hide" and _plain(written) == "."):
                raise CrosshookError(f'"{written}" is too wide for "{key}". Name the folders in it')
    wanted = config.default_agents
    agents = [each for each in agent_ids() if has_its_own_sandbox(each) and {each, ALL} & {*wanted}]
    if not agents or any(hook.get("command") == "builtin:sandbox" for hook in config.data.get("hook", ())):
        return []
    return [Hook.from_table({"command": "builtin:sandbox", "agents": agents})._replace(route=("sandbox",))]
