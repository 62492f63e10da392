"""Fits a decision to what the agent can do at this event. Nothing gets weaker without saying so."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, WARN, Decision, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.call import Call

# What each outcome becomes where the agent lacks it, and how that is said.
FALLBACKS = {
    TRANSFORM: (ESCALATE, "cannot apply this rewrite"),
    ESCALATE: (DENY, "would ask nobody here, so the answer is no"),
    DENY: (WARN, "can only watch here, so nothing was blocked"),
    WARN: (ALLOW, "cannot show a warning here"),
    VOUCH: (ALLOW, "cannot approve a call, so its own rules apply"),
}


def applied_rewrite(call: Call, decision: Decision) -> Any:
    """The arguments that the agent would run after this decision's rewrite, or None if it would not apply it."""
    if TRANSFORM not in call.spec or not _rewrites(decision):
        return None
    from crosshook.runtime.rewrite import rewritten_arguments

    return rewritten_arguments(call, decision)


def degraded(decision: Decision, call: Call) -> Decision:
    if decision.outcome == ALLOW and not decision.context:
        return decision
    arguments = applied_rewrite(call, decision)
    outcome, context = decision.outcome, decision.context
    notes = []
    while not _can(outcome, call, rewriting=arguments is not None):
        if outcome in (DENY, WARN) and "context" in call.spec:
            context = joined((context, decision.reason))  # the model hears what nobody else will
        outcome, why = FALLBACKS[outcome]
        notes.append(f"{call.dialect.name} {why}")
    notes += _context_notes(context, outcome, call)
    evidence = decision.evidence
    if outcome != decision.outcome and isinstance(evidence, dict):
        evidence = {**evidence, "degraded_from": decision.outcome}
    said = f"(crosshook: {'; '.join(notes)})" if notes else None
    reason = " ".join(filter(None, (decision.reason, said))) or None
    result = Decision(outcome, reason, arguments if outcome in (TRANSFORM, ESCALATE) else None, evidence, context)
    result.degraded = (*decision.degraded, *notes)
    return result


def _rewrites(decision: Decision) -> bool:
    changes = (decision.updated_input, decision.command, decision.content, decision.path)
    return any(change is not None for change in changes)


def _can(outcome: str, call: Call, *, rewriting: bool) -> bool:
    if outcome == TRANSFORM:
        return rewriting
    if outcome == ESCALATE:
        asks_in = call.dialect.data.get("asks_in_modes")
        mode = call.text("mode")
        # A mode that we do not know may be one in which nobody is asked.
        someone_is_asked = asks_in is None or mode is None or mode in asks_in
        # The other hooks judged the rewritten call, so the user must be asked about that one.
        return someone_is_asked and ("escalate_rewritten" if rewriting else ESCALATE) in call.spec
    return outcome == ALLOW or outcome in call.spec


def _context_notes(context: str | None, outcome: str, call: Call) -> list[str]:
    if not context or outcome == DENY:  # with a deny, the context travels in the reason
        return []
    if "context" not in call.spec:
        return [f"{call.dialect.name} cannot pass context to the model here"]
    limit = call.dialect.data.get("context_limit")
    return [f"{call.dialect.name} cuts context at {limit} characters"] if limit and len(context) > limit else []
