"""Keeps handlers' compiled code out of the repo, and never lets it outlive its source.

Python's own cache knows a source by its size and the second in which it was saved, so it misses a quick edit.
"""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import SourceFileLoader  # `importlib.machinery` would import `warnings`

from crosshook.runtime.checksum import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

LOADER: Any = sys.modules[__name__].__loader__  # in `.crosshook/crosshook.py` it has a cache
_from_pythons_cache = SourceFileLoader.get_code
helpers: list[str] = []


def compiled(path: str) -> CodeType:
    with open(path, "rb", 0) as file:
        source = file.read()

    def build() -> CodeType:
        return compile(source, path, "exec", dont_inherit=True)

    if not hasattr(LOADER, "cached"):
        return build()
    code: CodeType = LOADER.cached(checksum(os.fsencode(path)), (path, source), build)
    return code


def is_installed(path: str) -> bool:
    """Whether a file is of the standard library, or of a package that was installed for this Python."""
    if path.startswith(os.path.join(os.path.dirname(os.__file__), "")):
        return True
    site = sys.modules.get("site")
    if site is None:
        return False
    return path.startswith(tuple(os.path.join(each, "") for each in (*site.getsitepackages(), site.USER_SITE) if each))


def compile_helpers_from_source() -> None:
    """For a forked script. From then on `helpers` names each module that it imports and that is not installed."""
    SourceFileLoader.get_code = _get_code  # type: ignore[assignment, method-assign]


def _get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    if not is_installed(loader.path):
        helpers.append(name)
        return compiled(loader.path)
    try:
        return _from_pythons_cache(loader, name)
    except (EOFError, ValueError):  # cut short by a full disk
        return compiled(loader.path)
