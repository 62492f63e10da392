"""What a handler answers, and how several answers combine."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Optional

    from crosshook.runtime.event import Event

    Handler = Callable[[Event], Optional["Decision"]]

DENY = "deny"
ESCALATE = ASK = "escalate"
TRANSFORM = REWRITE = "transform"
WARN = "warn"
VOUCH = "vouch"
ALLOW = "allow"

OUTCOMES = (DENY, ESCALATE, TRANSFORM, WARN, VOUCH, ALLOW)  # strictest first
ALIASES = {"ask": ESCALATE, "rewrite": TRANSFORM}
_FIELDS = ("outcome", "reason", "updated_input", "evidence", "context", "command", "content", "path")


class Decision:
    """Build one with the class methods. Each takes `context` (text for the model) and `evidence` (for the log)."""

    __slots__ = (*_FIELDS, "degraded")

    def __init__(
        self,
        outcome: str,
        reason: str | None = None,
        updated_input: Any = None,
        evidence: Any = None,
        context: str | None = None,
        *,
        command: str | None = None,
        content: str | None = None,
        path: str | None = None,
    ) -> None:
        self.outcome = ALIASES.get(outcome, outcome)
        if self.outcome not in OUTCOMES:
            raise ValueError(f"unknown outcome {outcome!r}; the outcomes are {', '.join(OUTCOMES)}")
        if self.outcome == TRANSFORM and updated_input is None and command is None and content is None and not path:
            raise ValueError("transform needs updated_input, command, content or path")
        if updated_input is not None:
            if not isinstance(updated_input, (dict, str)):
                raise TypeError("updated_input must be a dict of the tool's arguments")
            fastjson.dumps(updated_input, strict=True)
        if not all(text is None or isinstance(text, str) for text in (command, content)):
            raise TypeError("command and content must be text")
        self.reason = None if reason is None else str(reason)
        self.updated_input = updated_input
        self.evidence = {} if evidence is None else evidence
        self.context = None if context is None else str(context)
        self.command = command
        self.content = content
        self.path = None if path is None else str(path)
        self.degraded: tuple[str, ...] = ()  # one sentence for each thing the agent could not do as asked

    @classmethod
    def allow(cls, reason: str | None = None, evidence: Any = None, context: str | None = None) -> Decision:
        """No opinion: the agent's own approval rules still apply."""
        return cls(ALLOW, reason, None, evidence, context)

    @classmethod
    def deny(cls, reason: str, evidence: Any = None, context: str | None = None) -> Decision:
        """Block, and tell the model why. At stop it means keep working; after a tool it is feedback."""
        return cls(DENY, reason, None, evidence, context)

    @classmethod
    def escalate(cls, reason: str, evidence: Any = None, context: str | None = None) -> Decision:
        """Ask the user. It is a deny wherever nobody would be asked."""
        return cls(ESCALATE, reason, None, evidence, context)

    @classmethod
    def transform(
        cls,
        updated_input: Any = None,
        reason: str | None = None,
        evidence: Any = None,
        context: str | None = None,
        *,
        command: str | None = None,
        content: str | None = None,
        path: str | None = None,
    ) -> Decision:
        """Rewrite the call, keeping the arguments not named. The keywords are portable; `updated_input` is not."""
        return cls(TRANSFORM, reason, updated_input, evidence, context, command=command, content=content, path=path)

    @classmethod
    def warn(cls, reason: str | None = None, evidence: Any = None, context: str | None = None) -> Decision:
        """Go on, and tell the user."""
        return cls(WARN, reason, None, evidence, context)

    @classmethod
    def vouch(cls, reason: str | None = None, evidence: Any = None, context: str | None = None) -> Decision:
        """Approve without prompting the user."""
        return cls(VOUCH, reason, None, evidence, context)

    ask = escalate
    rewrite = transform

    def to_dict(self) -> dict[str, Any]:
        """The JSON object that a handler in any language prints."""
        fields = {name: getattr(self, name) for name in _FIELDS}
        if not self.evidence:
            del fields["evidence"]
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Decision:
        return cls(**{name: data[name] for name in _FIELDS if name in data})

    def replace(self, **changes: Any) -> Decision:
        changed = self.from_dict({**self.to_dict(), **changes})
        changed.degraded = self.degraded
        return changed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Decision) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Decision({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


def combine(decisions: Iterable[Decision]) -> Decision:
    """The strictest outcome, with the reasons and contexts of all. Rewrites add up, in order."""
    given = list(decisions)
    if len(given) <= 1:
        return given[0] if given else Decision(ALLOW)
    ranked = sorted(given, key=lambda decision: OUTCOMES.index(decision.outcome))
    outcome = ranked[0].outcome
    merged: dict[str, Any] = {}
    for decision in given:
        for name, value in decision.to_dict().items():
            both_dicts = isinstance(value, dict) and isinstance(merged.get(name), dict)
            merged[name] = {**merged[name], **value} if both_dicts else value
    objections = [d for d in ranked if d.outcome == outcome or d.outcome not in (VOUCH, ALLOW)]
    merged.update(
        outcome=outcome,
        reason=joined(decision.reason for decision in objections),
        context=joined(decision.context for decision in given),
    )
    if outcome == DENY:
        merged.update(updated_input=None, command=None, content=None, path=None)
    return Decision.from_dict(merged)


def joined(texts: Iterable[str | None]) -> str | None:
    return "\n".join(dict.fromkeys(text for text in texts if text)) or None
