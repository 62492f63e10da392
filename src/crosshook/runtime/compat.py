"""The modules that the built-in handlers of 0.1.0 imported. The manual offers those as models, so copies still run."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

PREFIX = "crosshook.runtime."
# Each old module, and the modules that hold its names now.
MOVED = {
    "dialect": ("codec.dialect",),
    "dispatch": ("engine.trace",),
    "logfiles": ("store.logfiles",),
    "process": ("launcher.process",),
    "results": ("codec.results",),
    "secrets": ("matching.secrets",),
    "setting": ("launcher.builtin",),
    "shell": (),
    "shell.model": ("effects.shell.model",),
    "shell.options": ("effects.shell.options",),
    "shell.walk": ("effects.shell.walk",),
    "state": ("checksum", "store.folders", "store.pause", "store.repos"),
    "tally": ("store.tally",),
    "testrun": ("builtins._testrun",),
    "tools": ("codec.tools",),
}
RENAMED = {"Command": "SimpleCommand", "Run": "HookRun", "Setting": "HookSetup"}


class OldModules:
    """An import finder and loader."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(PREFIX) or name[len(PREFIX) :] not in MOVED:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=not MOVED[name[len(PREFIX) :]])  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__[len(PREFIX) :]]:
            __import__(PREFIX + home)
            names = {name: value for name, value in vars(sys.modules[PREFIX + home]).items() if name[0] != "_"}
            vars(module).update(names, **{old: names[new] for old, new in RENAMED.items() if new in names})
