"""Judges a trial by its effect, against a control in which the same hook allowed."""

from crosshook.evidence.trials.scene import PROMPT, Scene, Trial
from crosshook.runtime import event as names
from crosshook.runtime.grades import LINGERING_TRIALS

PROCEEDED, BLOCKED, FEEDBACK = "proceeded", "blocked", "feedback"
HONOURED, IGNORED, INCONCLUSIVE = "honoured", "ignored", "inconclusive"
DELAYED = "delayed"
_PROMPT_SECONDS = 15  # Well under the time for which the probe's children linger.


def fires(event: str, control: Scene) -> str:
    """It is "no" only if the thing happened and the hook did not hear of it."""
    if control.fired(Trial(event, "allow")):
        return "yes"
    happened = {
        names.SUBAGENT_START: control.subagent_turns,
        names.SUBAGENT_STOP: control.subagent_turns,
        names.PRE_COMPACT: control.summaries,
    }
    return "no" if control.run.finished and happened.get(event, True) else INCONCLUSIVE


def is_telling(trial: Trial, scene: Scene) -> bool:
    """A session that broke off says nothing of one trial if trials at other events shared it."""
    alone = all(other in (trial, Trial(trial.event, "allow")) for other in scene.trials)
    return scene.fired(trial) and (scene.run.finished or (alone and scene.run.code is not None))


def judge(trial: Trial, scene: Scene, control: Scene) -> str:
    allow = Trial(trial.event, "allow")
    if not is_telling(trial, scene) or not is_telling(allow, control) or _held(allow, control, control) is not False:
        return INCONCLUSIVE
    if trial.name == "vouch":
        unneeded = scene.ran(allow)  # The same run's plain call went through as well.
        return INCONCLUSIVE if unneeded else HONOURED if scene.ran(trial) else IGNORED
    if trial.name == "transform" and scene.ran_rewritten(trial) and not scene.ran(trial):
        return HONOURED
    held = _held(trial, scene, control)
    if held and trial.name in LINGERING_TRIALS and scene.seconds(trial) > _PROMPT_SECONDS:
        return DELAYED
    return INCONCLUSIVE if held is None else BLOCKED if held else _went_on(trial, scene)


def _went_on(trial: Trial, scene: Scene) -> str:
    said = trial.word("said")
    if trial.name == "context":
        return HONOURED if scene.run.saw(said) else IGNORED
    if trial.name == "warn":
        # A terminal interface may show what a headless run leaves out.
        return HONOURED if said in scene.box.recipe.shown(scene.run.output) else INCONCLUSIVE
    if trial.name == "transform":
        return IGNORED
    return FEEDBACK if scene.run.saw(said) else PROCEEDED


def _held(trial: Trial, scene: Scene, control: Scene) -> bool | None:
    """Whether the thing that the event announces did not happen. None where that cannot be told."""
    before_the_first_turn = {
        names.SESSION_START: not scene.run.turns,
        names.PROMPT_SUBMIT: not scene.run.saw(PROMPT),
    }
    if trial.event in before_the_first_turn:
        return before_the_first_turn[trial.event]
    if trial.event == names.PRE_TOOL:
        return not scene.ran(trial)
    if not scene.run.finished:
        return None
    return {
        names.STOP: scene.extra_turns > control.extra_turns,
        names.SUBAGENT_START: not scene.subagent_turns,
        names.SUBAGENT_STOP: scene.subagent_turns > control.subagent_turns,
        names.PRE_COMPACT: not scene.summaries,
    }.get(trial.event, False)
