"""The runtime's own data files, which lie on disk in an installed package and inside `.crosshook/runtime-N.txt`."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PACKAGE = os.path.dirname(os.path.dirname(__file__))
_LOADER: Any = sys.modules[__name__].__loader__


def load_json(name: str) -> Any:
    """`name` is a path from the package, such as "adapters/goose/dialect.json". Raises OSError if there is none."""
    return fastjson.loads(_LOADER.get_data(f"{PACKAGE}/{name}").decode())


def folders_holding(folder: str, file: str) -> list[str]:
    """The names of the folders in `folder` that hold such a file."""
    if hasattr(_LOADER, "names"):
        paths = (name.split("/") for name in _LOADER.names)
        return sorted(path[1] for path in paths if path[0] == folder and path[2:] == [file])
    names = sorted(os.listdir(f"{PACKAGE}/{folder}"))
    return [name for name in names if os.path.isfile(f"{PACKAGE}/{folder}/{name}/{file}")]
