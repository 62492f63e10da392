"""A hook's `matcher`, as its own agent would read it."""

from __future__ import annotations

from crosshook.runtime.codec.kinds import counts_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.event import Event

ELSEWHERE = "*"


def matcher_takes(matcher: str | None, call: Call, *, by_alias: bool = True) -> bool:
    """A matcher is a list of names such as `Write|Edit`, or else a regular expression."""
    scripts = call.dialect.data.get("scripts", {})
    key = scripts.get("matched_on", {}).get(call.native or "")
    if not matcher or matcher == "*" or (key is None and call.tool is None):
        return True
    tool = call.tool or ""
    aliases = scripts.get("tool_aliases", {}).get(tool, ()) if by_alias else ()
    if call.spec.get("kinds") == ["mcp"] and "mcp" in call.dialect.data:  # there the payload has only the bare name
        aliases = [*aliases, call.dialect.data["mcp"].get("prefix", "") + tool]
    subjects = [str(call.payload.get(key, ""))] if key else [tool, *aliases]
    return _takes(matcher, subjects, lists_names=scripts.get("lists_names", True))


def matcher_means(matcher: str, kinds: dict[str, list[str]], event: Event) -> bool:
    """Whether it names this tool as another agent would spell it."""
    if event.kind == "mcp":
        # An agent that does not name the server may be calling any of those that the matcher names.
        named = [part.partition("__")[0] for part in matcher.split("mcp__")[1:]]
        servers = [event.mcp_server] if event.mcp_server else named
        return _takes(matcher, [f"mcp__{server}__{event.mcp_tool}" for server in servers], lists_names=True)
    return counts_as(event, kinds.get(event.agent, kinds.get(ELSEWHERE, ())), listings=False)


def _takes(matcher: str, subjects: list[str], *, lists_names: bool) -> bool:
    names = matcher.replace(",", "|").split("|")
    if lists_names and all(name.strip().replace("-", "_").isidentifier() for name in names):
        return any(name.strip() in subjects for name in names)
    import re

    return any(re.search(matcher, subject) for subject in subjects)
