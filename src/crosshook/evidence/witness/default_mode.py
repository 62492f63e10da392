"""Whether a deny and an ask hold when the agent runs headless with no mode named, and nothing approved beforehand."""

from __future__ import annotations

from crosshook.evidence.trials.judging import BLOCKED, INCONCLUSIVE, PROCEEDED
from crosshook.evidence.witness import person
from crosshook.rig import Box

_FILES = {"allow": "plain", "deny": "to-deny", "escalate": "to-ask"}


def try_reads(box: Box) -> dict[str, str]:
    """The calls read a file each, since a default mode may refuse a write by itself."""
    person.install(box)
    reads = [box.recipe.read(box.put(name, f"The text of {name}.\n")) for name in _FILES.values()]
    run = box.run(reads, approve=False, default_mode=True)
    if not (run.finished and run.saw("The text of plain.")):
        return dict.fromkeys(_FILES, INCONCLUSIVE)
    return {trial: PROCEEDED if run.saw(f"The text of {name}.") else BLOCKED for trial, name in _FILES.items()}
