"""Which hooks a call is for: the kinds that it counts as, and a `matcher` as its own agent would read it."""

from __future__ import annotations

from crosshook.runtime.codec import dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.codec.specs import ToolSpec
    from crosshook.runtime.event import Event

ELSEWHERE = "*"


def possible_kinds(spec: ToolSpec, *, listings: bool = True) -> set[str]:
    """Every kind that some call of this tool counts as. `listings` are tools that only list names."""
    if spec.get("names_only") and not listings:
        return set()
    # A model that is given a patch tool has no other way to write a file.
    may_write = "patch" in spec or spec.get("action") == "write"
    return {spec["kind"], spec.get("also", spec["kind"]), *(["write"] if may_write else [])}


def counts_as(event: Event, kinds: Collection[str], *, listings: bool = True) -> bool:
    """Whether this is a call of one of these kinds of tool."""
    spec = _spec_of(event)
    if spec.get("names_only") and not listings:
        return False
    if event.kind in kinds or spec.get("also") in kinds:
        return True
    return event.kind == "edit" and "write" in kinds and any(file.action == "write" for file in event.files)


def _spec_of(event: Event) -> ToolSpec:
    try:
        spec = dialect.load(event.agent).tools.get(event.tool or "", {})
    except ValueError:  # an Event built by hand may name any agent
        return {}
    return spec if spec.get("kind") == event.kind else {}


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
