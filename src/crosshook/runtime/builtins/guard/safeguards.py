"""How the agents' safeguards are lifted, from every dialect. Loading them all is slow, so only rare calls ask."""

from __future__ import annotations

from crosshook.runtime.codec import dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from crosshook.runtime.codec.specs import Safeguards


def of_every_agent() -> list[Safeguards]:
    return [dialect.load(agent).data.get("safeguards", {}) for agent in dialect.agent_ids()]


def words(key: Literal["flags", "values"]) -> tuple[str, ...]:
    return tuple(word for each in of_every_agent() for word in each.get(key, ()))


def only_an_editors(text: str) -> set[str]:
    """The files that an editor shares with its agent, if this text says nothing of the agent."""
    quiet = (each for each in of_every_agent() if not any(key in text.lower() for key in each.get("own_keys", ())))
    return {file for each in quiet for file in each.get("shared_files", ())}
