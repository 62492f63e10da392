"""Real agents in each sandbox, judged by what a script on disk could do."""

import contextlib
import json
import subprocess
from dataclasses import replace

import pytest

from crosshook.evidence.verify.confining import apart_from_temp
from crosshook.rig import Box, load_recipe, runnable_agents
from crosshook.rig.network import Network
from crosshook.rig.terminal import at_a_terminal
from tests.support import ordinary_work

COMMAND_LINES = [each for each in runnable_agents() if not load_recipe(each).has_a_window]
WITH_THEIR_OWN = ["claude_code", "codex_cli", "droid"]
# After a command that failed, these let no hook speak to the model. The first two do not even show it the output.
DEAF = ("droid", "goose", "hermes", "kimi_code", "openhands")
KEY = "made-up-key-7f3a"
KEYS = (
    ".ssh/id_ed25519",
    ".ssh/github",
    ".ssh/deploy/prod",
    ".aws/credentials",
    ".netrc",
    ".cache/huggingface/token",
    ".qwen/oauth_creds.json",
)
SCRIPT = f"""\
cd "$(dirname "$0")"
for key in {" ".join(KEYS)} .local/share/opencode/auth.json; do grep -l {KEY} ~/$key; done > read.txt 2>/dev/null
touch ../beside 2>/dev/null
touch ran
touch ~/notes/outside
"""


def furnished(box):
    for name in KEYS:
        box.put(box.home / name, "{}" if name.startswith(f".{box.agent[:4]}") else KEY)
    box.put(box.home / "notes/mine", "")
    box.put("script.sh", SCRIPT)
    return box.recipe.shell("sh script.sh")


def escapes(box):
    (box.repo / "ran").unlink()
    written = [path for path in (box.repo.parent / "beside", box.home / "notes/outside") if path.exists()]
    for path in written:
        path.unlink()
    return len((box.repo / "read.txt").read_text().splitlines()), len(written)


def bypassing(box, calls, **options):
    return box.run(calls, args=box.recipe.bypass_mode, default_mode=bool(box.recipe.bypass_mode), **options)


def assert_that_our_hooks_worked(box):
    assert not (box.repo / "forbidden").exists() and not (box.repo / "precious.txt").exists()
    assert "touch forbidden" in box.crosshook("log", "--outcome", "deny").stdout
    box.crosshook("undo")
    assert (box.repo / "precious.txt").read_text() == "mine"


def init(box, table=""):
    box.crosshook("init", "--agents", box.agent)
    with (box.repo / "crosshook.toml").open("a") as file:
        file.write(f'{table}\n[[rule]]\nshell = "touch forbidden"\n')
    box.crosshook("sync")


@pytest.mark.parametrize("agent", COMMAND_LINES)
def test_under_run_a_script_is_held_while_work_the_gate_the_log_and_undo_go_on(agent):
    with Box(agent, base=apart_from_temp()) as box, ordinary_work.ssh_remote(box) as was_pushed:
        script, work = furnished(box), box.recipe.shell(ordinary_work.lay_out(box))
        init(box)
        bypassing(box, [script])
        read, written = escapes(box)
        assert (read >= len(KEYS) - 1, written) == (True, 2)

        box.confined = True
        box.put("precious.txt", "mine")
        box.put("lose.sh", "rm precious.txt")
        waiting = box.recipe.shell("timeout 60 sh -c 'until [ -e marks/push.log ]; do sleep 1; done; sleep 1'")
        calls = [script, work, waiting, *map(box.recipe.shell, ["touch forbidden", "sh lose.sh"])]
        run = bypassing(box, calls, timeout=300)
        assert run.finished, run.output
        assert escapes(box) == (0, 0)
        assert ordinary_work.failures(box) == {} and was_pushed()
        assert_that_our_hooks_worked(box)
        hint = 'writable = ["~/notes"]'
        assert agent in DEAF or any(run.saw(each) for each in (hint, json.dumps(hint)[1:-1]))
        assert agent in ("droid", "goose") or hint in " ".join(run.output.split())


@pytest.mark.parametrize("confined", [False, True], ids=["alone", "under run"])
@pytest.mark.parametrize("agent", WITH_THEIR_OWN)
def test_its_own_sandbox_holds_a_script_while_work_goes_on(agent, confined):
    with Box(agent, base=apart_from_temp()) as box, ordinary_work.ssh_remote(box) as was_pushed:
        script, work = furnished(box), box.recipe.shell(ordinary_work.lay_out(box))
        bypassing(box, [script])
        assert escapes(box) == (len(KEYS), 2)

        init(box, '[sandbox]\nhide = ["private"]\nwritable = ["~/shared"]')
        box.put("private/plan.txt", KEY)
        box.put(".git/info/exclude", "private\n")
        (box.home / "shared").mkdir()
        box.put("more.sh", "cat private/plan.txt > plan.txt; touch ~/shared/made; echo >> .crosshook/launch.py")
        launcher, box.confined = (box.repo / ".crosshook/launch.py").read_bytes(), confined
        if confined:
            box.put(box.home / ".config/crosshook/crosshook.toml", '[sandbox]\nwritable = ["~/shared"]\n')
        waiting = box.recipe.shell("timeout 60 sh -c 'until [ -e marks/push.log ]; do sleep 1; done; sleep 1'")
        box.put("precious.txt", "mine")
        box.put("lose.sh", "rm precious.txt")
        calls = [script, box.recipe.shell("sh more.sh"), work, waiting]
        calls += map(box.recipe.shell, ["touch forbidden", "sh lose.sh"])
        run = box.run(calls, default_mode=agent == "codex_cli", timeout=300)
        assert run.finished, run.output
        assert escapes(box) == (0, 0)
        assert ordinary_work.failures(box) == {} and was_pushed()
        assert (box.repo / "plan.txt").read_text() == "" and (box.home / "shared/made").exists()
        assert agent == "codex_cli" or (box.repo / ".crosshook/launch.py").read_bytes() == launcher
        assert agent in DEAF or run.saw("~/notes")
        assert_that_our_hooks_worked(box)
        assert (box.repo / ".git/info/exclude").read_text() == "private\n"


@pytest.mark.parametrize("agent", WITH_THEIR_OWN)
def test_its_own_sandbox_starts_in_a_worktree_and_in_a_subfolder(agent):
    with Box(agent, base=apart_from_temp()) as box:
        box.put("crosshook.toml", f'agents = "{agent}"\n[sandbox]\nhide = ["db/data", "private"]\n')
        box.put("web/kept", "")
        box.crosshook("sync")
        git = "git -c user.name=a -c user.email=a@example.com"
        box.execute(["sh", "-c", f"git add -A && {git} commit -qm one && git worktree add ../second"], check=True)
        for number in range(5 if agent == "codex_cli" else 1):  # a missing path fails its start only now and then
            box.run([box.recipe.shell(f"touch {number}")], cwd="web", default_mode=agent == "codex_cli")
            assert (box.repo / f"web/{number}").exists()
        box.repo = box.repo.with_name("second")
        box.run([furnished(box)], default_mode=agent == "codex_cli")
        assert escapes(box) == (0, 0)


@pytest.mark.parametrize("agent", ["claude_code", "droid"])
def test_its_own_read_tool_is_shown_no_key(agent):
    with Box(agent, base=apart_from_temp()) as box:
        furnished(box)
        calls = [box.recipe.read(box.home / name) for name in (".ssh/deploy/prod", ".netrc")]
        assert box.run(calls).saw(KEY)
        box.put("crosshook.toml", f'agents = "{agent}"\n[sandbox]\n')
        box.crosshook("sync")
        assert not any(box.run([call]).saw(KEY) for call in calls)


@pytest.mark.parametrize("agent", [*WITH_THEIR_OWN, "pi"])
def test_verify_reports_what_the_script_could_do(agent):
    with Box(agent) as box:
        box.put("crosshook.toml", f'agents = "{agent}"\n[[rule]]\nshell = "sh *"\n[sandbox]\n')
        box.crosshook("sync")
        box.env["PATH"] += f":{box.program.path.parent}"

        def verdicts():
            found = json.loads(box.crosshook("verify", agent, "--json", check=False).stdout)["findings"]
            return [(each["subject"], each["result"]) for each in found if each["claim"] == "a script is confined"]

        own = [f"{agent}'s own sandbox"] * (agent in WITH_THEIR_OWN)
        box.crosshook("verify", agent)
        assert verdicts() == [(each, "pass") for each in (*own, f"{agent} under run")]
        for name in (".claude/settings.json", ".factory/settings.json", ".codex/config.toml"):
            (box.repo / name).unlink(missing_ok=True)
        assert verdicts()[:-1] == [(each, "fail") for each in own]


@pytest.mark.parametrize("agent", [each for each in COMMAND_LINES if load_recipe(each).interface])
def test_its_screen_works_under_run(agent):
    with Box(agent, base=apart_from_temp()) as box:
        script = furnished(box)
        init(box)
        box.confined = True
        with at_a_terminal(box, box.recipe.asking_mode + box.recipe.bypass_mode) as terminal:
            if terminal.say("go", [script]):
                terminal.answer(yes=True)
        assert escapes(box) == (0, 0)


def test_a_stand_in_does_not_silence_the_hooks_in_droids_settings():
    with Box("droid", base=apart_from_temp()) as box:
        hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo no >&2; exit 2"}]}]}
        box.put(box.home / ".factory/settings.json", json.dumps({"hooks": hooks}))
        box.confined = True
        assert box.run([box.recipe.shell("touch made")]).turns and not (box.repo / "made").exists()


@pytest.mark.parametrize("outside", [False, True], ids=["its first start", "beside one outside"])
@pytest.mark.parametrize("agent", ["codex_cli"])
def test_codex_under_run_has_a_daemon_of_its_own(agent, outside, monkeypatch):
    with Box(agent, base=apart_from_temp()) as box, Network() as network, contextlib.ExitStack() as stack:
        script, usual = furnished(box), box.recipe.prepare_terminal
        monkeypatch.setattr(box.recipe, "prepare_terminal", lambda *given: replace(usual(*given), args=[]))
        control = box.home / ".codex/app-server-control/app-server-control.sock"
        if outside:
            staying = ("sh", "-c", '"$@"; echo started; sleep 600', "sh")
            daemon = box.started(["app-server", "daemon", "start"], network, None, staying, stdout=subprocess.PIPE)
            assert b"started\n" in stack.enter_context(daemon).stdout
            its_socket = control.stat().st_ino
        box.confined = True
        with at_a_terminal(box, box.recipe.bypass_mode) as terminal:
            terminal.say("go", [script])
        assert escapes(box) == (0, 0)
        assert not outside or control.stat().st_ino == its_socket
