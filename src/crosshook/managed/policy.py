"""The hooks of a project and its packs, as they run from the managed folder, and the files that they need there."""

from __future__ import annotations

import json

from crosshook.bundles import gathering
from crosshook.config import Config, resolve
from crosshook.config.origins import FOLDER
from crosshook.features.parts.files import refuse_key
from crosshook.wiring.managed_layer import hooks_of

_MAY_DESCRIBE_KEYS = ("guard", "permissions", "rule", "check")


def gather(config: Config, notes: list[str]) -> gathering.Gathered:
    for layer in resolve(config).layers:
        if layer.kind != FOLDER:
            _refuse_keys(layer.config)
    found = gathering.gather(config, notes, hooks_of)
    if config.data.get("allow_once") is not True:
        for hook in found.hooks:
            hook["final"] = True
    return found


def _refuse_keys(config: Config) -> None:
    for name in config.data.keys() - _MAY_DESCRIBE_KEYS:
        with config.blaming((name,)):
            refuse_key(json.dumps(config.data[name], default=str), name, "every user can read the managed folder")
