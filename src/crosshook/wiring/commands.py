"""The command line in an entry. It finds our folder, starts the launcher, and denies if no reply comes of that.

Agents tie trust to these bytes, so they must not change between releases; tests/wiring holds them. Logic that may
change belongs in folder/hook.sh. No plain `$NAME` of the environment appears: Gemini CLI would paste its value in as
text, and Grok skips a hook that names an unset one.
"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import NamedTuple

from crosshook.runtime.call import Call
from crosshook.runtime.decision import DENY, Decision
from crosshook.runtime.reply import Reply, encode
from crosshook.runtime.state import PAUSE_FILE, PAUSE_LINE
from crosshook.wiring.slots import Slot, guests


class Location(NamedTuple):
    """Where an entry finds the launcher's folder.

    `tag` tells our entry from others in the same file. `sh` and `powershell` are expressions for the folder; with
    neither, it is the nearest `.crosshook` upwards. `only_in` binds the entry to one repo.
    """

    tag: str = "crosshook:project"
    sh: str | None = None
    powershell: str | None = None
    hook_list: str = "hooks"
    only_in: Path | None = None
    repair: str = "crosshook sync"

    @classmethod
    def at(cls, tag: str, folder: Path, repair: str, hook_list: str = "hooks", only_in: Path | None = None) -> Location:
        return cls(tag, _sh_text(folder.as_posix()), _ps_text(folder.as_posix()), hook_list, only_in, repair)


def arguments(slot: Slot, location: Location) -> str:
    return f"{slot.agent.id} {slot.native} {location.hook_list}"


def open_marker(slot: Slot) -> str:
    """A fixed entry cannot say that only observers stand behind it, so this file in our folder does."""
    return f"open/{slot.agent.id}.{slot.native}"


def command(slot: Slot, location: Location) -> str:
    """For the shell that this agent uses."""
    style = slot.agent.entry
    line = sh_line(slot, location)
    if style.get("wrap"):
        line = f"sh -c {shlex.quote(line)}"
    if style.get("polyglot"):
        # sh sees an echo and then its own line; PowerShell sees an echo, a comment, and then its own.
        line = f"""echo \\"'" | Out-Null <#' >/dev/null; {line}; exit #>; {powershell_line(slot, location)}"""
    return line


def sh_line(slot: Slot, location: Location) -> str:
    start = slot.agent.dialect.data.get("project_variable") if slot.agent.entry.get("start_at_variable") else None
    here = f"${{{start}-${{PWD%/}}}}" if start else "${PWD%/}"
    steps = [f": {location.tag} {slot.native}"]
    elsewhere = slot.agent.dialect.data.get("runs_hooks_elsewhere")
    if location.only_in and not elsewhere:
        repo = _sh_text(f"{location.only_in.as_posix()}/")
        steps.append(
            f'cd -P "{here}/" && case ${{PWD%/}}/ in {repo}*) ;; *) {_DRAIN}; {_sh_reply(_silence(slot))};; esac'
        )
    if location.sh:
        steps.append(f"ch_dir={location.sh}")
    else:
        found = '[ -d "$ch_dir/.crosshook" ] || [ -e "$ch_dir/.git" ] || [ "$ch_dir" = "${ch_dir%/*}" ]'
        steps += [
            "cd -P .",
            f"ch_dir={here}",
            f"until {found}; do ch_dir=${{ch_dir%/*}}; done",
            "ch_dir=$ch_dir/.crosshook",
        ]
    steps += [
        f'(set -- "$ch_dir" {arguments(slot, location)}; . "$ch_dir/hook.sh")',
        "case $? in 75) exit 0;; 76) exit 2;; esac",
    ]
    refusal = _refusal(slot, location)
    if refusal is None:
        return "; ".join([*steps, _DRAIN, _sh_reply(_silence(slot))])
    conditions = [f'[ -z "$(command -p find {PAUSE_FILE} -mmin -60 -cmin -60 2>/dev/null)" ]']
    if slot.fixed:
        conditions.append(f'[ ! -e "$ch_dir/{open_marker(slot)}" ]')
    if location.only_in and elsewhere:
        conditions.append(f"command -p grep -qF {_sh_text(location.only_in.as_posix())}")
    else:
        steps.append(_DRAIN)
    return "; ".join(
        [*steps, f"if {' && '.join(conditions)}; then {_sh_reply(refusal)}; fi", _sh_reply(_silence(slot))]
    )


def powershell_line(slot: Slot, location: Location) -> str:
    steps = []
    if location.only_in:
        repo = _ps_text(f"{location.only_in.as_posix()}/")
        steps.append(f"if (!((Get-Location).Path.Replace([char]92, '/') + '/').StartsWith({repo}, 5)) {{ exit 0 }}")
    if location.powershell is None:
        steps.append("while (!(Test-Path .crosshook) -and !(Test-Path .git) -and (Get-Item -Force .).Parent) { cd .. }")
    folder = location.powershell or "'.crosshook'"
    script = f"(Get-Content -Raw -ErrorAction Stop -LiteralPath ({folder} + '/hook.ps1'))"
    steps.append(f"try {{ & ([scriptblock]::Create({script})) ({folder}) {arguments(slot, location)} }} catch {{}}")
    refusal = _refusal(slot, location)
    if refusal is not None:
        conditions = [
            f"!(Test-Path {PAUSE_FILE} -NewerThan (Get-Date).AddHours(-1) -OlderThan (Get-Date).AddMinutes(1))"
        ]
        if slot.fixed:
            conditions.append(f"!(Test-Path -LiteralPath ({folder} + '/{open_marker(slot)}'))")
        steps.append(f"if ({' -and '.join(conditions)}) {{ {_ps_reply(refusal)} }}")
    return "; ".join([*steps, _ps_reply(_silence(slot))])


# In the background, because some agents never close the pipe; at all, because others fail if it is not read.
_DRAIN = "(command -p cat <&9 >/dev/null 2>&1 &) 9<&0"


def _refusal(slot: Slot, location: Location) -> Reply | None:
    if not slot.refuses:
        return None
    reason = (
        "crosshook: the hooks could not run, so this is blocked: python3 or the launcher in .crosshook is missing or "
        f"broken. A person can mend it ({location.repair}), or pause for an hour in their own terminal: {PAUSE_LINE}"
    )
    sharers = [guest for guest in guests(slot.agent) if guest.host == slot.agent]
    calls = (Call(each.dialect, {}, slot.native) for each in (slot.agent, *sharers))
    return next((encode(Decision.deny(reason), call) for call in calls if DENY in call.spec), None)


def _silence(slot: Slot) -> Reply:
    return encode(Decision.allow(), Call(slot.agent.dialect, {}, slot.native))


def _sh_reply(reply: Reply) -> str:
    # Double quotes, because the whole line may stand inside single ones.
    said = [(reply.stdout, ""), (reply.stderr, " >&2")]
    echoes = ['echo "' + text.replace('"', '\\"') + f'"{where}' for text, where in said if text]
    return "; ".join([*echoes, f"exit {reply.exit_code}"])


def _ps_reply(reply: Reply) -> str:
    if reply.stderr:
        return f"[Console]::Error.WriteLine({_ps_text(reply.stderr)}); [Environment]::Exit({reply.exit_code})"
    return f"{_ps_text(reply.stdout)}; exit 0" if reply.stdout else "exit 0"


def _sh_text(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'").replace("$", "$''").replace("#>", "#''>") + "'"


def _ps_text(text: str) -> str:
    doubled = "".join(c * 2 if c in "'\u2018\u2019\u201a\u201b" else c for c in text)
    return "'" + doubled.replace("$", "$'+'").replace("\n", "'+[char]10+'") + "'"
