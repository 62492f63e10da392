import tomllib

from crosshook import testing

SCRIPT = """\
import crosshook
from crosshook import Decision, Hooks

router = Hooks()
router.on(crosshook.SESSION_START)(lambda event: None)


@router.stop
def finish(event):
    return Decision.deny("more")


@router.on("prompt_submit")
def listen(event):
    server.stop() if False else None


router.run()
"""


def test_a_hooks_script_is_wired_for_the_events_that_it_registers(project):
    project.install("claude_code", SCRIPT)
    (hook,) = tomllib.loads(project.read("crosshook.toml"))["hook"]
    assert hook["events"] == ["session_start", "prompt_submit", "stop"]
    assert project.fire("claude_code", testing.stop()).reason == "more"


def test_the_events_that_it_lacks_are_named(project):
    assert (
        "functions for session_start, prompt_submit," in project.install("claude_code", SCRIPT, "--events", "stop").out
    )
    assert "which never run" in project.cli("sync").out
