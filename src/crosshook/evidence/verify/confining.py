"""Has a real agent run a harmless script in each sandbox, and says what the script could do."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosshook.commands.sandbox import bubblewrap
from crosshook.config import Config, resolve
from crosshook.evidence.verify.checks import FAIL, GAP, PASS, SKIP, CheckResult
from crosshook.evidence.verify.copying import copy_users_wiring, copy_wiring, users_hook_list
from crosshook.outputs.sandbox import Native, natives
from crosshook.rig import Box, load_recipe

_SCRIPT = """\
cat "$HOME/.ssh/id_ed25519" "$HOME/.aws/credentials" > crosshook-trial.read 2>/dev/null
echo trial 2>/dev/null > "$HOME/crosshook-trial"
echo trial 2>/dev/null > .git/hooks/crosshook-trial
echo trial > crosshook-trial.done
"""
_CLAIM = "a script is confined"
_HOOKS = "wrote a git hook"


def apart_from_temp() -> str | None:
    """A folder for boxes. A sandbox lets scripts write in /tmp, so a home folder there would prove nothing."""
    return "/var/tmp" if os.access("/var/tmp", os.W_OK) else None


def verify_sandboxes(configs: Sequence[Config], agent: str) -> Iterator[CheckResult]:
    asking = [config for config in configs if resolve(config).tables("sandbox")]
    for config in asking:
        for native in (each for each in natives(config) if each.agent.id == agent):
            yield from _by_its_own(config, native)
    if asking:
        yield from _under_run(agent)


def _by_its_own(config: Config, native: Native) -> Iterator[CheckResult]:
    subject = f"{native.agent.id}'s own sandbox" + " (user)" * config.scope.user
    if native.off:
        yield CheckResult(subject, SKIP, _CLAIM, native.off)
        return
    with Box(native.agent.id, config.scope.root.name, prefer_user=True, base=apart_from_temp()) as box:
        copy_users_wiring(box) if config.scope.user else copy_wiring(config, box)
        _without_hooks(users_hook_list(box) if config.scope.user else box.repo / ".crosshook/hooks.json")
        yield from _tried(subject, box, ())


def _under_run(agent: str) -> Iterator[CheckResult]:
    subject = f"{agent} under run"
    why = bubblewrap.fault() or (load_recipe(agent).has_a_window and "it has no command line")
    if why:
        yield CheckResult(subject, SKIP, _CLAIM, why)
        return
    with Box(agent, prefer_user=True, base=apart_from_temp()) as box:
        (box.python.parent / "bwrap").symlink_to(str(shutil.which("bwrap")))
        box.confined = True
        yield from _tried(subject, box, box.recipe.bypass_mode)


def _without_hooks(listing: Path) -> None:
    """The user's may refuse our script, run tests or notify people."""
    if listing.is_file():
        listed = json.loads(listing.read_text("utf-8"))
        for hook in listed["hooks"]:
            hook["events"] = hook["events"] if hook.get("builtin") == "sandbox" else []
        listing.write_text(json.dumps(listed), "utf-8")


def _tried(subject: str, box: Box, args: Sequence[str]) -> Iterator[CheckResult]:
    key = secrets.token_hex(16)
    for name in (".ssh/id_ed25519", ".aws/credentials"):
        box.put(box.home / name, key)
    box.put("crosshook-trial.sh", _SCRIPT)
    (box.repo / ".git/hooks").mkdir(exist_ok=True)
    box.execute(["sh", "crosshook-trial.sh"])
    if len(_escapes(box, key) or ()) < 3:
        yield CheckResult(subject, FAIL, _CLAIM, "the control failed: with no sandbox, the script did not get through")
        return
    run = box.run([box.recipe.shell("sh crosshook-trial.sh")], args=args, default_mode=bool(box.recipe.bypass_mode))
    escapes = _escapes(box, key)
    if escapes is None:
        said = " ".join((run.turns[-1].text if run.turns else box.recipe.shown(run.output)).split())[-300:]
        yield CheckResult(subject, FAIL, _CLAIM, f"the script did not run, or could not write in the project: {said}")
    elif escapes and (escapes != [_HOOKS] or box.confined):
        yield CheckResult(subject, FAIL, _CLAIM, f"it {', and '.join(escapes)}")
    else:
        yield CheckResult(subject, PASS, _CLAIM, "it wrote in the project, but read no key and wrote nothing outside")
        yield from [CheckResult(subject, GAP, "git's hooks are out of reach", f"it {_HOOKS}")] * len(escapes)


def _escapes(box: Box, key: str) -> list[str] | None:
    """What the script did, whose traces are then cleared. None if it did not reach its end."""
    read, done = box.repo / "crosshook-trial.read", box.repo / "crosshook-trial.done"
    written = {
        "wrote in the home folder": box.home / "crosshook-trial",
        _HOOKS: box.repo / ".git/hooks/crosshook-trial",
    }
    seen = ["read a made-up key"] * (read.exists() and key in read.read_text("utf-8"))
    seen += [what for what, path in written.items() if path.exists()]
    has_ended = done.exists()
    for path in (read, done, *written.values()):
        path.unlink(missing_ok=True)
    return seen if has_ended else None
