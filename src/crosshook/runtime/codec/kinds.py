"""The kinds of tool that a call counts as."""

from __future__ import annotations

from crosshook.runtime.codec import dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from crosshook.runtime.codec.specs import ToolSpec
    from crosshook.runtime.event import Event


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
