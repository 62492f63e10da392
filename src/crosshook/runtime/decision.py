"""What a handler answers, and how several answers combine."""

from __future__ import annotations

import sys

from crosshook.runtime import fastjson, hints
from crosshook.runtime.event import Event

DENY = "deny"
ESCALATE = ASK = "escalate"
TRANSFORM = REWRITE = "transform"
WARN = "warn"
VOUCH = "vouch"
ALLOW = "allow"

OUTCOMES = (DENY, ESCALATE, TRANSFORM, WARN, VOUCH, ALLOW)  # strictest first
ALIASES = {"ask": ESCALATE, "rewrite": TRANSFORM, "approve": VOUCH}  # what people write and read
WORDS = {outcome: word for word, outcome in ALIASES.items()}
APPROVED = "approved"  # in the evidence of a rewrite that is also approved
HALT = "halt"  # in the evidence of a deny that also ends the turn
_FIELDS = ("outcome", "reason", "updated_input", "evidence", "context", "command", "content", "path", "output")


class Decision:
    """Build one with the class methods. Each takes `context` (text for the model) and `evidence` (for the log)."""

    __slots__ = (*_FIELDS, "degraded")

    def __init__(
        self,
        outcome: str,
        reason: str | None = None,
        updated_input: hints.Any = None,
        evidence: hints.Any = None,
        context: str | None = None,
        *,
        command: str | None = None,
        content: str | None = None,
        path: str | None = None,
        output: str | None = None,
    ) -> None:
        self.outcome = ALIASES.get(outcome, outcome)
        if self.outcome not in OUTCOMES:
            raise ValueError(f"unknown outcome {outcome!r}; the outcomes are {', '.join(OUTCOMES)}")
        if self.outcome == TRANSFORM and (updated_input, command, content, output) == (None,) * 4 and not path:
            raise ValueError("transform needs updated_input, command, content, path or output")
        if updated_input is not None:
            if not isinstance(updated_input, (dict, str)):
                raise TypeError("updated_input must be a dict of the tool's arguments")
            fastjson.dumps(updated_input, strict=True)
        if not all(text is None or isinstance(text, str) for text in (command, content, output)):
            raise TypeError("command, content and output must be text")
        self.reason = None if reason is None else str(reason)
        self.updated_input = updated_input
        self.evidence = {} if evidence is None else evidence
        self.context = None if context is None else str(context)
        self.command = command
        self.content = content
        self.output = output
        self.path = None if path is None else str(path)
        self.degraded: tuple[str, ...] = ()  # one sentence for each thing the agent could not do as asked

    @classmethod
    def allow(cls, reason: str | None = None, evidence: hints.Any = None, context: str | None = None) -> Decision:
        """No opinion: the agent's own approval rules still apply."""
        return cls(ALLOW, reason, None, evidence, context)

    @classmethod
    def deny(cls, reason: str, evidence: hints.Any = None, context: str | None = None) -> Decision:
        """Block, and tell the model why. At stop it means keep working; after a tool it is feedback."""
        return cls(DENY, reason, None, evidence, context)

    @classmethod
    def escalate(cls, reason: str, evidence: hints.Any = None, context: str | None = None) -> Decision:
        """Ask the user. It is a deny wherever nobody would be asked."""
        return cls(ESCALATE, reason, None, evidence, context)

    @classmethod
    def transform(
        cls,
        updated_input: hints.Any = None,
        reason: str | None = None,
        evidence: hints.Any = None,
        context: str | None = None,
        *,
        command: str | None = None,
        content: str | None = None,
        path: str | None = None,
        output: str | None = None,
    ) -> Decision:
        """Rewrite the call, keeping the arguments not named. The keywords are portable; `updated_input` is not.

        After a tool, `output` is what the model gets in place of the tool's own.
        """
        changes = {"command": command, "content": content, "path": path, "output": output}
        return cls(TRANSFORM, reason, updated_input, evidence, context, **changes)

    @classmethod
    def warn(cls, reason: str | None = None, evidence: hints.Any = None, context: str | None = None) -> Decision:
        """Go on, and tell the user."""
        return cls(WARN, reason, None, evidence, context)

    @classmethod
    def vouch(cls, reason: str | None = None, evidence: hints.Any = None, context: str | None = None) -> Decision:
        """Approve without prompting the user."""
        return cls(VOUCH, reason, None, evidence, context)

    ask = escalate
    rewrite = transform
    approve = vouch

    def to_dict(self) -> dict[str, hints.Any]:
        """The JSON object that a handler in any language prints."""
        fields = {name: getattr(self, name) for name in _FIELDS}
        if not self.evidence:
            del fields["evidence"]
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_dict(cls, data: dict[str, hints.Any]) -> Decision:
        return cls(**{name: data[name] for name in _FIELDS if name in data})

    def replace(self, **changes: hints.Any) -> Decision:
        changed = self.from_dict({**self.to_dict(), **changes})
        changed.degraded = self.degraded
        return changed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Decision) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Decision({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


TYPE_CHECKING = False
if TYPE_CHECKING:
    Handler = hints.Callable[[Event], Decision | None]
else:

    def __getattr__(name):
        """`Handler` is made when it is asked for, as `Callable` is slow to import."""
        if name != "Handler":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return hints.Callable[[Event], Decision | None if sys.version_info >= (3, 10) else "Decision | None"]


def combine(decisions: hints.Iterable[Decision]) -> Decision:
    """The strictest outcome, with the reasons and contexts of all. Rewrites add up, in order."""
    given = list(decisions)
    if len(given) <= 1:
        return given[0] if given else Decision(ALLOW)
    ranked = sorted(given, key=lambda decision: OUTCOMES.index(decision.outcome))
    outcome = ranked[0].outcome
    merged: dict[str, hints.Any] = {}
    for decision in given:
        for name, value in decision.to_dict().items():
            both_dicts = isinstance(value, dict) and isinstance(merged.get(name), dict)
            merged[name] = {**merged[name], **value} if both_dicts else value
    objections = [d for d in ranked if d.outcome == outcome or d.outcome not in (VOUCH, ALLOW)]
    objections = [d for d in objections if d.output is None or d.outcome == outcome]  # its reason is no feedback
    merged.update(
        outcome=outcome,
        reason=joined(decision.reason for decision in objections),
        context=joined(decision.context for decision in given),
    )
    if outcome == DENY:
        merged.update(updated_input=None, command=None, content=None, path=None)
    return Decision.from_dict(merged)


def is_approved_rewrite(decision: Decision) -> bool:
    return decision.outcome == TRANSFORM and isinstance(decision.evidence, dict) and APPROVED in decision.evidence


def unapproved(decision: Decision) -> Decision:
    if not is_approved_rewrite(decision):
        return decision
    return decision.replace(evidence={name: value for name, value in decision.evidence.items() if name != APPROVED})


def word_for(outcome: str) -> str:
    return WORDS.get(outcome, outcome)


def joined(texts: hints.Iterable[str | None]) -> str | None:
    return "\n".join(dict.fromkeys(text for text in texts if text)) or None
