"""Written by `crosshook sync`. Keeps compiled code between calls, in this folder's __pycache__.

Importing the runtime's modules one by one takes three times as long as running them from one file, and Python's first
`compile()` takes as long again. Whenever a cache is missing, stale or unreadable, the plain way is used.
"""

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

FOLDER = os.path.dirname(__file__)
EVERY_CALL = ("crosshook.runtime.launcher.main", "crosshook.runtime.tools", "crosshook.runtime.shell.writes")


def import_runtime() -> None:
    gc.set_threshold(20_000)  # a usual call then ends before the first collection
    modules = _read("runtime")
    if not modules or any(stamp != _stamp(path) or not path.startswith(FOLDER) for _, path, stamp, _ in modules):
        _import_plainly()
        return
    for name, path, _, _ in sorted(modules):
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        module.__spec__ = type(os.__spec__)(name, None, origin=path)
        if path.endswith("__init__.py"):
            module.__path__ = module.__spec__.submodule_search_locations = [os.path.dirname(path)]
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
    for name, _, _, code in modules:
        exec(code, sys.modules[name].__dict__)


def compiled(source: bytes, path: str) -> "CodeType":
    name = "handler-" + path[-100:].encode("utf-8", "replace").hex()[-200:]
    kept = _read(name)
    if not kept or kept[:2] != (source, path):
        kept = (source, path, compile(source, path, "exec", dont_inherit=True))
        _write(name, kept)
    code: CodeType = kept[2]
    return code


def _import_plainly() -> None:
    for name in EVERY_CALL:
        __import__(name)
    # sys.modules lists each module after all that it imports, which is the order to run them in.
    ours: list[Any] = [module for name, module in sys.modules.items() if name.partition(".")[0] == "crosshook"]
    if not sys.dont_write_bytecode and os.access(os.path.join(FOLDER, "__pycache__"), os.W_OK):
        _write(
            "runtime", [(m.__name__, m.__file__, _stamp(m.__file__), m.__loader__.get_code(m.__name__)) for m in ours]
        )


def _stamp(path: str) -> "tuple[int, int] | None":
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _path(name: str) -> str:
    return f"{FOLDER}/__pycache__/{name}.{sys.implementation.cache_tag}.pyc"


def _read(name: str) -> "Any":
    try:
        with open(_path(name), "rb", 0) as file:
            return marshal.loads(file.read())
    except (OSError, ValueError, EOFError, TypeError):
        return None


def _write(name: str, value: "Any") -> None:
    if not sys.dont_write_bytecode:
        try:
            with open(f"{_path(name)}.{os.getpid()}.pyc", "wb") as file:
                file.write(marshal.dumps(value))
            os.replace(file.name, _path(name))
        except OSError:
            pass
