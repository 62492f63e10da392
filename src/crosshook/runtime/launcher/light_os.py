"""What the runtime's modules get for `import os` under the launcher, where the real one takes a tenth of a call.

It holds the system's own functions, `os.path` and the little that a usual call needs besides. Asked for anything else,
it becomes a copy of the real one. No script ever sees it.
"""

from __future__ import annotations

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_ENCODING = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


def fsencode(name: Any) -> bytes:
    path = posix.fspath(name)
    return path.encode(*_ENCODING) if isinstance(path, str) else path


class _Environment:
    """It keeps its values where the real `os.environ` does, so the two always agree."""

    def get(self, name: str, default: str | None = None) -> str | None:
        value = posix.environ.get(name.encode(*_ENCODING))
        return default if value is None else value.decode(*_ENCODING)

    def __contains__(self, name: str) -> bool:
        return name.encode(*_ENCODING) in posix.environ

    def __getitem__(self, name: str) -> str:
        value = self.get(name)
        if value is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: str) -> None:
        posix.putenv(name, value)
        posix.environ[name.encode(*_ENCODING)] = value.encode(*_ENCODING)

    def update(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            self[name] = value

    def pop(self, name: str, *default: str | None) -> str | None:
        return _real().environ.pop(name) if name in self or not default else default[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(_real().environ, name)


# Python looks for operators on the class, so `__getattr__` does not hear of them.
for _operator in ("__iter__", "__len__", "__delitem__", "__eq__", "__or__", "__ror__", "__ior__", "__repr__"):
    setattr(_Environment, _operator, property(lambda self, name=_operator: getattr(_real().environ, name)))  # type: ignore[misc]


def _real() -> Any:
    import os

    vars(OS).update(vars(os))
    return os


def _own_copy_of_path(os: Any) -> Any:
    """The standard library's `os.path`, working on `os`. Whoever imports the real one later gets another copy."""
    sys.modules.update(os=os, stat=__import__("_stat"))
    try:
        return __import__("posixpath")
    finally:
        for name in ("os", "stat", "posixpath", "genericpath"):
            sys.modules.pop(name, None)


OS: Any = type(sys)("os")
vars(OS).update(vars(posix), name="posix", sep="/", pathsep=":", devnull="/dev/null", SEEK_SET=0, SEEK_END=2)
vars(OS).update(O_BINARY=0)  # for Windows, and looking for it here would bring in the real one
vars(OS).update(environ=_Environment(), fsencode=fsencode, __getattr__=lambda name: getattr(_real(), name))
OS.path = _own_copy_of_path(OS)
