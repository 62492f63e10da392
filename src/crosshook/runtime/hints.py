"""Names for the annotations of the public API, so that `typing.get_type_hints` works without `typing` on every call.

Write `hints.Any` and `hints.Callable`: they are looked up only when someone evaluates the annotation.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from typing import IO, Any
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        return getattr(__import__("typing" if name in ("IO", "Any") else "_collections_abc"), name)


__all__ = ["IO", "Any", "Callable", "Iterable", "Iterator", "Mapping"]
