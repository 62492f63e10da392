"""Parses YAML. It is a module of its own because ruamel.yaml is slow to import."""

import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from crosshook.editing.text import Flaw, line_at


class _AnyTag(SafeConstructor):
    """Reads a value with an application's own tag as its text, since we only pass over it."""


_AnyTag.add_constructor(None, lambda _, node: f"{node.tag} {node.value if isinstance(node.value, str) else ''}")


def load(text: str) -> Any:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _AnyTag
    reader.allow_duplicate_keys = True
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader.load(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line + 1, line_at(text, len(text.rstrip()))) if mark else 1
        raise Flaw(f"not valid YAML: {error.problem or error.context}", line) from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        what = str(error).partition("\n")[0]
        raise Flaw(f"not valid YAML: {what}", line_at(text, getattr(error, "position", 0))) from None
