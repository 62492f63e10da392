"""A hook's `matcher`, read as the agent whose tool names it holds would read it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call


def matcher_takes(matcher: str | None, call: Call) -> bool:
    """A matcher is a list of names such as `Write|Edit`, or else a regular expression."""
    scripts = call.dialect.data.get("scripts", {})
    key = scripts.get("matched_on", {}).get(call.native or "")
    if not matcher or matcher == "*" or (key is None and call.tool is None):
        return True
    tool = call.tool or ""
    subjects = [str(call.payload.get(key, ""))] if key else [tool, *scripts.get("tool_aliases", {}).get(tool, ())]
    names = matcher.replace(",", "|").split("|")
    if scripts.get("lists_names", True) and all(name.strip().replace("-", "_").isidentifier() for name in names):
        return any(name.strip() in subjects for name in names)
    import re

    return any(re.search(matcher, subject) for subject in subjects)
