"""Loads the runtime from the `runtime-N.txt` files beside it. There each line `#: NAME` opens a source file.

Python compiles only those that a call needs, and keeps that code in the user's cache folder.
"""

import builtins
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any
BUILD, PARTS = "", 0
EVERY_CALL = ("crosshook.runtime.launcher.main",)
BUILT_INS = "crosshook.runtime.builtins"
LARGE = (
    "crosshook.runtime.launcher.handler_runner",
    "crosshook.runtime.effects.call_effects",
    "crosshook.runtime.builtins.undo.watching",
)
_PLAIN_IMPORT = builtins.__import__
KEPT_SECONDS = 30 * 24 * 3600


class Runtime:
    """Finds and loads `crosshook` and its modules. Whenever the cache is missing, stale or cut, the source is used."""

    def __init__(self, path: str, cache: "str | None", stamp: object) -> None:
        self.cache, self.folder = cache, os.path.dirname(path)
        self.names: frozenset[str] = frozenset()
        self._path, self._stamp = path, stamp
        self._package = path[: -len(".py")]
        self._sources: dict[str, bytes] = {}
        self.given: dict[str, bytes] = {}  # what `cached` would build, from an administrator
        self._builtins = vars(builtins)
        self._batch: dict[str, CodeType] | None = None  # the code for the import that is under way
        sys.meta_path.insert(0, self)

    def launch(self, loader: "CodeType", warm: "Any") -> None:
        del sys.path[0]  # nothing is imported from the folder that we were started in
        try:
            if warm:
                self._start_warm(*warm)
            else:
                self._start_cold(loader)
            sys.modules[EVERY_CALL[0]].main(self.folder, sys.argv[1:4])
        except Exception:
            if self.cache:  # it may be damaged, and must not fail the next call too
                _remove_cache(self.cache)
            raise

    def cached(self, name: str, key: object, build: "Callable[[], Any]") -> "Any":
        """What `build` gives, kept under `name` for as long as `key` stays the same."""
        if name in self.given:
            return marshal.loads(self.given[name])
        if not self.cache:
            return build()
        try:
            value, kept = marshal.loads(_own_file(f"{self.cache}/{name}"))
            if kept == key:
                return value
        except (OSError, ValueError, EOFError, TypeError):
            pass
        value = build()
        self._keep(name, (value, key))  # the key last, since a crash may leave zeros at the end
        return value

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        file = self._file_of(name) if name.partition(".")[0] == "crosshook" else None
        return self._spec(name, file) if file else None

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        module.__dict__["__builtins__"] = self._builtins
        exec(self.get_code(module.__name__), module.__dict__)

    def get_code(self, name: str) -> "Any":
        batch = {} if self._batch is None else self._batch
        if name not in batch:
            file = str(self._file_of(name))
            path = f"{self._package}/{file}"
            batch[name] = self.cached(name, self._stamp, lambda: _compiled(self._source(file), path))
        return batch[name]

    def get_source(self, name: str) -> str:
        return self._source(str(self._file_of(name))).decode()

    def get_data(self, path: str) -> "Any":
        file = path[len(self._package) + 1 :]
        if file not in self.names:
            raise FileNotFoundError(2, "No such file in the runtime", path)
        return self.cached(file.replace("/", "."), self._stamp, lambda: self._source(file))

    def read_names(self) -> None:
        self.names = self.cached("names", self._stamp, lambda: frozenset(self._read()))

    def everything(self) -> "dict[str, bytes]":
        """For `given`."""
        self.read_names()
        found: dict[str, Any] = {"names": self.names}
        for file in self.names:
            module = f"crosshook/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            found |= (
                {module: self.get_code(module)}
                if file.endswith(".py")
                else {file.replace("/", "."): self._source(file)}
            )
        return {name: marshal.dumps(value) for name, value in found.items()}

    def _start_cold(self, loader: "CodeType") -> None:
        try:
            __import__("json")
        except ImportError:  # a Python that is not whole leaves the payload for another
            sys.exit(1)
        if self.cache:
            self._prepare_cache()
        self.read_names()
        for name in EVERY_CALL:
            __import__(name)
        # sys.modules lists each module after all that it imports, which is the order to run them in.
        ours = [(name, self._file_of(name)) for name in list(sys.modules) if name.partition(".")[0] == "crosshook"]
        modules = tuple((name, file, self.get_code(name)) for name, file in ours if self.cache)
        warm = self.names, modules
        self._keep("start", (self._stamp, loader, warm))

    def _start_warm(self, names: "frozenset[str]", modules: "Sequence[tuple[str, str, CodeType]]") -> None:
        """Importing these one by one would take three times as long."""
        self.names = names
        self._builtins = {**self._builtins, "__import__": self._import}
        for name, file, _ in sorted(modules):
            self._new_module(name, file)
        for name, _, code in modules:
            exec(code, sys.modules[name].__dict__)

    def _import(
        self, name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "Any":
        """For the runtime's modules. Until there may be threads, they need none of importlib's locks and searches."""
        if name.startswith("crosshook.") and "threading" not in sys.modules:
            module = sys.modules.get(name) or self._load_in_a_batch(name)
            if module and fromlist:
                for each in fromlist:
                    if each not in module.__dict__ and not self._load(f"{name}.{each}"):
                        break
                else:
                    return module
        return _PLAIN_IMPORT(name, globals, locals, fromlist, level)

    def _load_in_a_batch(self, name: str) -> "ModuleType | None":
        """A built-in, or another large part, is kept in one file with all it imports. That is read in half the time."""
        if name not in LARGE and name.rpartition(".")[0] != BUILT_INS:
            return self._load(name)
        kept, outer = self.cached(f"{name}+", self._stamp, dict), self._batch
        self._batch = batch = dict(kept)
        try:
            module = self._load(name)
        finally:
            self._batch = outer
        if not kept:
            self._keep(f"{name}+", (batch, self._stamp))
        return module

    def _load(self, name: str) -> "ModuleType | None":
        file, (parent, _, child) = self._file_of(name), name.rpartition(".")
        if file and parent not in sys.modules:
            self._load(parent)
        if file and name not in sys.modules:
            try:
                self.exec_module(self._new_module(name, file))
            except BaseException:
                del sys.modules[name], vars(sys.modules[parent])[child]
                raise
        return sys.modules.get(name)

    def _new_module(self, name: str, file: str) -> "ModuleType":
        module = sys.modules[name] = type(sys)(name)
        spec = self._spec(name, file)
        module.__dict__.update(__spec__=spec, __loader__=self, __file__=spec.origin, __builtins__=self._builtins)
        if spec.submodule_search_locations is not None:
            module.__path__ = spec.submodule_search_locations
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
        return module

    def _file_of(self, name: str) -> "str | None":
        stem = f"{name}.".partition(".")[2].replace(".", "/")
        file = f"{stem[:-1]}.py" if f"{stem[:-1]}.py" in self.names else f"{stem}__init__.py"
        return file if file in self.names else None

    def _spec(self, name: str, file: str) -> "ModuleSpec":
        new_spec: Any = type(sys.__spec__)
        spec: ModuleSpec = new_spec(name, self, origin=f"{self._package}/{file}", is_package=False)
        spec.has_location = True
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = []
        return spec

    def _read(self) -> "dict[str, bytes]":
        from binascii import crc32

        for number in range(1, 1 if self._sources else PARTS + 1):
            try:
                with open(os.path.join(self.folder, f"runtime-{number}.txt"), "rb") as file:
                    text = file.read().replace(b"\r\n", b"\n")
            except FileNotFoundError:
                text = b""
            body, _, seal = text.rpartition(b"#: end ")
            first, *parts = body[:-1].split(b"\n#: ")
            if first != f"crosshook {BUILD}\0".encode() or seal != b"%d\n" % crc32(body):
                fault = "is missing, altered, of another release or has a merge conflict"
                print(f"crosshook-why:runtime-{number}.txt {fault}. Run crosshook sync.")
                raise SystemExit(1)
            self._sources |= {name.decode(): text for name, _, text in (part.partition(b"\n") for part in parts)}
        return self._sources

    def _source(self, file: str) -> bytes:
        return self._read()[file] + b"\n"

    def _prepare_cache(self) -> None:
        """Makes the folder, unless another user has, and clears out those of repos that were not used lately."""
        import time

        try:
            cache = str(self.cache)
            os.makedirs(os.path.dirname(cache), 0o700, exist_ok=True)
            os.makedirs(cache, 0o700, exist_ok=True)
            if any(os.lstat(folder).st_uid != _user() for folder in (cache, os.path.dirname(cache))):
                raise PermissionError
            for other in os.scandir(os.path.dirname(cache)):
                if other.path != cache and time.time() - other.stat().st_mtime > KEPT_SECONDS:
                    _remove_cache(other.path)
        except OSError:
            self.cache = None

    def _keep(self, name: str, value: "Any") -> None:
        if self.cache:
            _write(f"{self.cache}/{name}", marshal.dumps(value))


def _compiled(source: bytes, path: str) -> "CodeType":
    """With no docstrings, and with `annotations` as a flag in place of an import: both cost time on every call."""
    import __future__

    source = source.replace(b"\nfrom __future__ import annotations\n", b"\n\n", 1)
    code: CodeType = compile(source, path, "exec", __future__.annotations.compiler_flag, True, 2)
    return code


def _write(path: str, data: bytes) -> None:
    fresh = f"{path}.{os.getpid()}"
    try:
        with open(fresh, "xb") as file:
            file.write(data)
        os.replace(fresh, path)
    except OSError:  # a full disk
        _remove_cache(fresh)


def _own_file(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        return os.read(descriptor, status.st_size) if status.st_uid == _user() else b""
    finally:
        os.close(descriptor)


def _user() -> int:
    return os.getuid() if hasattr(os, "getuid") else 0


def _remove_cache(path: str) -> None:
    try:
        if os.path.isfile(path):
            os.unlink(path)
        elif os.path.isfile(f"{path}/start"):  # never a folder that is not ours
            __import__("shutil").rmtree(path)
    except OSError:
        pass


def _become_the_package() -> None:
    """For a Python that imports this file by itself, as a spawned handler does."""
    status, parent = os.stat(__file__), os.environ.get("CROSSHOOK_CODE")
    name = f"imported-{status.st_dev:x}-{status.st_ino:x}-{sys.hexversion:x}"
    files = (
        each for each in os.scandir(os.path.dirname(__file__)) if each.name.startswith(("runtime-", "crosshook.py"))
    )
    stamp = (__file__, sorted((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in (each.stat() for each in files)))
    runtime = Runtime(__file__, parent and os.path.join(parent, name), stamp)
    if parent and not os.path.isdir(str(runtime.cache)):
        runtime._prepare_cache()
        runtime._keep("start", None)
    runtime.read_names()
    del sys.modules["crosshook"]
    __import__("crosshook")


def __getattr__(name: str) -> "Any":
    """Tells a type checker that is given this file that `crosshook` has other names."""
    raise AttributeError(name)


if __name__ == "crosshook":
    _become_the_package()
