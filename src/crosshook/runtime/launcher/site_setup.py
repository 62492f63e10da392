"""Does what `python3 -S` left undone, at the moment when a script could first tell.

That is its first import of anything but crosshook, or its first use of a name that `site` adds. Installed .pth files
can take longer than all the rest of a call, and the simplest handlers need none.
"""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

wanted = False  # an earlier script needed it, so the launcher does it once for the rest
# What `site` itself imports. Under plain `python3` a script cannot hide these with modules of its own.
BEFORE_ANY_SCRIPT = ("os", "os.path", "posixpath", "genericpath", "stat", "_collections_abc")
_SITES_NAMES = ("exit", "quit", "help", "copyright", "credits", "license")
_plain_import = builtins.__import__


def is_done() -> bool:
    return not sys.flags.no_site or "site" in sys.modules


def run() -> None:
    """`site` must not see the script's own folders, and its own go after the standard library's."""
    builtins.__import__ = _plain_import
    if not is_done():
        whole = sys.path[:]
        end = whole.index(_STANDARD[-1]) + 1 if _STANDARD[-1] in whole else len(whole)
        sys.path[:] = _STANDARD
        try:
            import site

            site.main()
        finally:
            sys.path[:] = [*whole[:end], *(each for each in sys.path if each not in whole[:end]), *whole[end:]]


def run_when_needed() -> None:
    if not is_done():
        builtins.__dict__.update(_STAND_INS)


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if name == "crosshook" and fromlist and not level and vars(sys.modules[name]).keys() >= {*fromlist}:
        return sys.modules[name]  # importlib's way to the same touches far more of the fork's memory
    importer = globals.get("__name__", "") if globals else ""
    is_ours = importer.startswith("crosshook") or importer in BEFORE_ANY_SCRIPT
    if name.partition(".")[0] not in ("crosshook", "__future__") and not is_ours:
        run()
    return _plain_import(name, globals, locals, fromlist, level)


def _stand_in(name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        run()
        return getattr(builtins, name)(*arguments, **keywords)

    return call


_STANDARD = sys.path[:]
_STAND_INS = {"__import__": _import, **{name: _stand_in(name) for name in _SITES_NAMES}}
