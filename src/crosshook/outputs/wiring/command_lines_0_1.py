"""The command lines that 0.1.0 wrote. They must not change by a byte.

Codex and Hermes tie trust to an entry's bytes, so `sync` leaves such an entry of theirs as it is.
"""

import shlex

from crosshook.outputs.wiring.command_lines import (
    DRAIN,
    TRUSTED_PAUSE_LINE,
    Location,
    open_marker,
    ps_reply,
    ps_text,
    refusal_of,
    sh_text,
    silence_of,
)
from crosshook.outputs.wiring.slots import Slot
from crosshook.runtime.codec.reply import Reply
from crosshook.runtime.store.folders import PAUSE_FILE


def command(slot: Slot, location: Location) -> str:
    return f"sh -c {shlex.quote(_sh_line(slot, location))}"


def _sh_line(slot: Slot, location: Location) -> str:
    start = slot.agent.dialect.data.get("project_variable") if slot.agent.entry.get("start_at_variable") else None
    here = f"${{{start}-${{PWD%/}}}}" if start else "${PWD%/}"
    steps = [f": {location.tag} {slot.native}"]
    elsewhere = slot.agent.dialect.data.get("runs_hooks_elsewhere")
    if location.only_in and not elsewhere:
        repo = sh_text(f"{location.only_in.as_posix()}/")
        steps.append(
            f'cd -P "{here}/" && case ${{PWD%/}}/ in {repo}*) ;; *) {DRAIN}; {_sh_reply(silence_of(slot))};; esac'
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
        f'(set -- "$ch_dir" {_arguments(slot, location)}; . "$ch_dir/hook.sh")',
        "case $? in 75) exit 0;; 76) exit 2;; esac",
    ]
    refusal = _refusal(slot, location)
    if refusal is None:
        return "; ".join([*steps, DRAIN, _sh_reply(silence_of(slot))])
    conditions = [f'[ -z "$(command -p find {PAUSE_FILE} -mmin -60 -cmin -60 2>/dev/null)" ]']
    if slot.fixed:
        conditions.append(f'[ ! -e "$ch_dir/{open_marker(slot)}" ]')
    if location.only_in and elsewhere:
        conditions.append(f"command -p grep -qF {sh_text(location.only_in.as_posix())}")
    else:
        steps.append(DRAIN)
    return "; ".join(
        [*steps, f"if {' && '.join(conditions)}; then {_sh_reply(refusal)}; fi", _sh_reply(silence_of(slot))]
    )


def powershell_line(slot: Slot, location: Location) -> str:
    steps = []
    if location.only_in:
        repo = ps_text(f"{location.only_in.as_posix()}/")
        steps.append(f"if (!((Get-Location).Path.Replace([char]92, '/') + '/').StartsWith({repo}, 5)) {{ exit 0 }}")
    if location.powershell is None:
        steps.append("while (!(Test-Path .crosshook) -and !(Test-Path .git) -and (Get-Item -Force .).Parent) { cd .. }")
    folder = location.powershell or "'.crosshook'"
    script = f"(Get-Content -Raw -ErrorAction Stop -LiteralPath ({folder} + '/hook.ps1'))"
    steps.append(f"try {{ & ([scriptblock]::Create({script})) ({folder}) {_arguments(slot, location)} }} catch {{}}")
    refusal = _refusal(slot, location)
    if refusal is not None:
        conditions = [
            f"!(Test-Path {PAUSE_FILE} -NewerThan (Get-Date).AddHours(-1) -OlderThan (Get-Date).AddMinutes(1))"
        ]
        if slot.fixed:
            conditions.append(f"!(Test-Path -LiteralPath ({folder} + '/{open_marker(slot)}'))")
        steps.append(f"if ({' -and '.join(conditions)}) {{ {ps_reply(refusal)} }}")
    return "; ".join([*steps, ps_reply(silence_of(slot))])


def _refusal(slot: Slot, location: Location) -> Reply | None:
    reason = (
        "crosshook: the hooks could not run, so this is blocked: python3 or the launcher in .crosshook is missing or "
        f"broken. A person can mend it ({location.repair}), or pause for an hour in their own terminal: "
        + TRUSTED_PAUSE_LINE
    )
    return refusal_of(slot, reason)


def _arguments(slot: Slot, location: Location) -> str:
    return f"{slot.agent.id} {slot.native} {location.hook_list}"


def _sh_reply(reply: Reply) -> str:
    # Double quotes, because the whole line may stand inside single ones.
    said = [(reply.stdout, ""), (reply.stderr, " >&2")]
    echoes = ['echo "' + text.replace('"', '\\"') + f'"{where}' for text, where in said if text]
    return "; ".join([*echoes, f"exit {reply.exit_code}"])
