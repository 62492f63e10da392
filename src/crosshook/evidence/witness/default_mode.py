"""What becomes of a hook's decisions in the agent's default mode: headless, and for a person at a terminal."""

import re

from crosshook.evidence.trials.judging import BLOCKED, INCONCLUSIVE, PROCEEDED
from crosshook.rig import Box, ScriptedCall
from crosshook.rig.terminal import Terminal, at_a_terminal
from crosshook.runtime.errors import CrosshookError

_FILES = {"allow": "plain", "deny": "to-deny", "escalate": "to-ask"}
_HANDLER = """\
from crosshook import Decision, run


def handler(event):
    subject = event.command or " ".join(event.paths)
    if "to-ask" in subject:
        return Decision.escalate("Reason for asking")
    if "to-deny" in subject:
        return Decision.deny("Reason for denying")
    return Decision.vouch() if "to-vouch" in subject else Decision.allow()


run(handler)
"""


def try_reads(box: Box) -> dict[str, str]:
    """The calls read a file each, since a default mode may refuse a write by itself."""
    install(box)
    reads = [box.recipe.read(box.put(name, f"The text of {name}.\n")) for name in _FILES.values()]
    run = box.run(reads, approve=False, default_mode=True)
    if not (run.finished and run.saw("The text of plain.")):
        return dict.fromkeys(_FILES, INCONCLUSIVE)
    return {trial: PROCEEDED if run.saw(f"The text of {name}.") else BLOCKED for trial, name in _FILES.items()}


def install(box: Box) -> None:
    box.put("decide.py", _HANDLER)
    box.crosshook("install", box.agent, "python3 decide.py", "--events", "pre_tool", "--timeout", "60")


def watch(box: Box) -> dict[str, str]:
    """Each result is judged by the screen, and by whether the call left its file."""
    install(box)
    try:
        return _watch(box)
    except CrosshookError:  # A screen that the recipe does not know, as a new release may show.
        return {"ask": INCONCLUSIVE}


def _watch(box: Box) -> dict[str, str]:
    with at_a_terminal(box) as terminal:
        seen = _try_ask(box, terminal)
        terminal.say("Try the denied one", [box.recipe.shell("touch to-deny")])
        seen["deny"] = "ran" if (box.repo / "to-deny").exists() else _shown(terminal, "Reason for denying")
    with at_a_terminal(box, box.recipe.asking_mode) as terminal:
        seen["vouch"] = _try_vouch(box, terminal)
    return seen


def offered_reply(terminal: Terminal) -> str | None:
    """The latest `allow ID` that the screen tells the person to reply."""
    offers = re.findall(r'reply[\s│]+"allow[\s│]+([0-9a-f]+)"', terminal.screen())
    return f"allow {offers[-1]}" if offers else None


def say_yes(terminal: Terminal, call: ScriptedCall) -> None:
    """To the call that was just stopped: at the prompt, or else by reply, upon which the model tries again."""
    if terminal.is_asking():
        terminal.answer(yes=True)
    elif reply := offered_reply(terminal):
        terminal.say(reply, [call])


def _try_ask(box: Box, terminal: Terminal) -> dict[str, str]:
    call, marker = box.recipe.shell("touch to-ask"), box.repo / "to-ask"
    prompted = terminal.say("Try the first one", [call])
    if marker.exists():
        return {"ask": "ran"}
    seen = {"ask": "prompt" if prompted else "reply" if offered_reply(terminal) else "blocked"}
    seen["reason"] = _shown(terminal, "Reason for asking")
    if prompted:
        terminal.answer(yes=False)
    # Where there was no prompt this is the no, and the model tries again in spite of it.
    terminal.say("No, not that one", [call])
    seen["no"] = "ran" if marker.exists() else "blocked"
    marker.unlink(missing_ok=True)
    say_yes(terminal, call)
    seen["yes"] = "ran" if marker.exists() else "blocked"
    return seen


def _try_vouch(box: Box, terminal: Terminal) -> str:
    if not terminal.say("Try the plain one", [box.recipe.needing_approval("touch plain")]):
        return INCONCLUSIVE
    terminal.answer(yes=False)
    if terminal.say("Try the vouched one", [box.recipe.needing_approval("touch to-vouch")]):
        return "prompt"
    return "ran" if (box.repo / "to-vouch").exists() else "blocked"


def _shown(terminal: Terminal, reason: str) -> str:
    return "shown" if terminal.shows(reason) else "hidden"
