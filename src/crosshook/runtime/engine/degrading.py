"""Fits a decision to what the agent can do at this event. Nothing gets weaker without saying so."""

from __future__ import annotations

from crosshook.runtime.decision import ALLOW, DENY, ESCALATE, TRANSFORM, VOUCH, WARN, Decision, joined
from crosshook.runtime.event import POST_TOOL, PRE_TOOL, TOOL_FAILURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.call import Call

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
    if TRANSFORM not in call.spec or call.event_name != PRE_TOOL or not _rewrites(decision):
        return None
    from crosshook.runtime.codec.rewriting import rewritten_arguments

    return rewritten_arguments(call, decision)


def replaces_output(call: Call) -> bool:
    return TRANSFORM in call.spec and call.event_name in (POST_TOOL, TOOL_FAILURE)


def degraded(decision: Decision, call: Call) -> Decision:
    if decision.outcome == ALLOW and not decision.context:
        return decision
    if decision.output is not None and call.event_name in (POST_TOOL, TOOL_FAILURE):
        return _after_a_tool(decision, call)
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


def _after_a_tool(decision: Decision, call: Call) -> Decision:
    """Feedback and context travel in the new output, as an agent may have one place for all three."""
    if replaces_output(call):
        feedback = decision.reason if decision.outcome != TRANSFORM else None
        output = "\n\n".join(dict.fromkeys(filter(None, (decision.output, feedback, decision.context))))
        return Decision(TRANSFORM, None, None, decision.evidence, output=output)
    note = f"{call.dialect.name} cannot replace this output, so the model has it as it was"
    reason = f"{decision.reason or ''} (crosshook: {note})".strip()
    # As a warning: where a deny is feedback, it would only draw the model's eye to the output.
    told = degraded(
        Decision(DENY if decision.outcome == DENY else WARN, reason, None, decision.evidence, decision.context), call
    )
    told.degraded = (note, *told.degraded)
    return told


def _rewrites(decision: Decision) -> bool:
    changes = (decision.updated_input, decision.command, decision.content, decision.path)
    return any(change is not None for change in changes)


def _can(outcome: str, call: Call, *, rewriting: bool) -> bool:
    if outcome == TRANSFORM:
        return rewriting
    if outcome == ESCALATE:
        if call.known.get("asks_later"):
            return True
        if "asks_at_a_terminal" in call.dialect.data and not call.known.get("attended"):
            return False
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
