"""The command line in an entry. It finds our folder, starts the launcher, and denies if no reply comes of that.

It holds only what must work when our folder is gone; all else belongs in hook.sh. It ends in one command, since Cursor
appends the payload as a heredoc. No plain `$NAME` of the environment appears: Gemini CLI would paste its value in as
text, and Grok skips a hook that names an unset one. Codex and Hermes tie trust to these bytes; a test holds them.
"""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path
from typing import NamedTuple

from crosshook.outputs.wiring.slots import Slot, guests
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.reply import Reply, encode
from crosshook.runtime.decision import DENY, Decision
from crosshook.runtime.engine.hooklist import EVERY_REPO
from crosshook.runtime.store.folders import PAUSE_FILE, PAUSE_LINE
from crosshook.runtime.store.repos import git_folder

# In the background, because some agents never close the pipe; at all, because others fail if it is not read.
DRAIN = "(command -p cat <&9 >/dev/null 2>&1 &) 9<&0"
_PAUSED = f'[ "$(command -p find {PAUSE_FILE} -mmin -60 -cmin -60 2>&-)" ]'
TRUSTED_PAUSE_LINE = f"touch {PAUSE_FILE}"  # as users have trusted it. hook.ps1 gives PowerShell's in its place
BOUND_TAG = "crosshook:bound"
# A worktree's .git is a file that names a folder two below its repo's own .git.
WORKTREE_MARK = "#gitdir: "
_IS_A_WORKTREE = '[ -f .git ] && read -r ch_git <.git && [ "${{ch_git#gitdir: }}/../.." -ef {} ]'
_NEAR_A_POLICY = (
    "(until [ -e .crosshook -o -e crosshook.toml ]; do "
    '[ -f .git ] && read -r ch_git <.git && [ -d "${ch_git#gitdir: }/../../../.crosshook" ] && break; '
    "[ . -ef / ] && exit 1; cd -P .. || exit; done)"
)
POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"


class Location(NamedTuple):
    """Where an entry finds the launcher's folder.

    `tag` tells our entry from others in the same file. `sh` and `powershell` are expressions for the folder; with
    neither, it is the nearest `.crosshook` upwards. `only_in` binds the entry to one repo. With the hook list
    EVERY_REPO it serves them all, wherever the agent does not run a project's own entry.
    """

    tag: str = "crosshook:project"
    sh: str | None = None
    powershell: str | None = None
    hook_list: str = "hooks"
    only_in: Path | None = None
    repair: str = "crosshook sync"
    pausable: bool = True
    shell: str = "sh"

    @classmethod
    def at(cls, tag: str, folder: Path, repair: str, hook_list: str = "hooks", only_in: Path | None = None) -> Location:
        return cls(tag, sh_text(folder.as_posix()), ps_text(folder.as_posix()), hook_list, only_in, repair)


def open_marker(slot: Slot) -> str:
    """A fixed entry cannot say that only observers stand behind it, so this file in our folder does."""
    return f"open/{slot.agent.id}.{slot.native}"


def command(slot: Slot, location: Location) -> str:
    """For the shell that this agent uses."""
    if slot.agent.entry.get("polyglot"):
        return _polyglot(slot, location)
    return _wrapped(slot, location) if slot.agent.entry.get("wrap") else sh_line(slot, location)


def sh_line(slot: Slot, location: Location) -> str:
    refusal = _refusal(slot, location)
    steps = _sh_steps(slot, location, shlex.quote(_text_of(refusal)) if refusal else None)
    return f": {location.tag} {slot.native}; {{ {steps}; }}"


def powershell_line(slot: Slot, location: Location) -> str:
    """`set crosshook` takes the payload from an agent that pipes it into the command's text."""
    refusal = _refusal(slot, location)
    return f"set crosshook; {_powershell_steps(slot, location, ps_reply(refusal) if refusal else None)}"


def refusal_of(slot: Slot, reason: str) -> Reply | None:
    """What the entry itself answers when the launcher gives no reply, if it is a gate."""
    sharers = [guest for guest in guests(slot.agent) if guest.host == slot.agent]
    calls = (Call(each.dialect, {}, slot.native) for each in (slot.agent, *sharers) if slot.refuses)
    return next((encode(Decision.deny(reason), call) for call in calls if DENY in call.spec), None)


def silence_of(slot: Slot) -> Reply:
    return encode(Decision.allow(), Call(slot.agent.dialect, {}, slot.native))


def _refusal(slot: Slot, location: Location) -> Reply | None:
    if not location.pausable:
        return refusal_of(slot, f"crosshook could not run its managed hooks. To mend that, {location.repair}.")
    in_a_project = f"On a branch without it, restart the agent; else run {location.repair}."
    advice = f"A person can mend it ({location.repair})." if location.sh else in_a_project
    # Where hook.sh knows the cause, it puts that between "not run." and "Or pause".
    pause = TRUSTED_PAUSE_LINE if slot.agent.entry.get("trusts_bytes") else PAUSE_LINE
    return refusal_of(slot, f"crosshook could not run. {advice} Or pause: {pause}")


def _wrapped(slot: Slot, location: Location) -> str:
    refusal = _refusal(slot, location)
    steps = _sh_steps(slot, location, _double_quoted(_text_of(refusal)) if refusal else None)
    return f"{location.shell} -c {shlex.quote(f': {location.tag} {slot.native}; {steps}')}"


def _polyglot(slot: Slot, location: Location) -> str:
    """Two lines, one for each shell. In the first, `\\'` is a quote to sh, and opens a text to PowerShell.

    So sh takes the rest of that line for a comment, while PowerShell runs it and exits. Both have a `set`.
    """
    refusal = _refusal(slot, location)
    if slot.agent.entry.get("wrap") or refusal is None:
        opening, refuse = "set shell", ps_reply(refusal) if refusal else None
        second = _wrapped(slot, location)
    else:  # the refusal is written once, for both
        opening, refuse = f"set refusal {shlex.quote(_text_of(refusal))} -Description", "gv refusal -ValueOnly; exit 0"
        steps = _sh_steps(slot, location, '"${2-}"')
        second = f"eval {shlex.quote(f': {location.tag} {slot.native}; {steps}')}"
    first = f"set crosshook; {opening} \\' # PowerShell: '; {_powershell_steps(slot, location, refuse)}"
    if any(quote in second for quote in POWERSHELL_QUOTES[1:]):  # PowerShell could not even parse the second line
        return f"{first}; <#\n{_wrapped(slot, location)} \\#>&1"
    return f"{first}\n{second}"


def _sh_steps(slot: Slot, location: Location, refusal_word: str | None) -> str:
    """`set +e` also sets the arguments that hook.sh reads, of which the last is the refusal."""
    spoken = slot.agent.dialect.data
    variable = spoken.get("project_variable") if slot.agent.entry.get("start_at_variable") else None
    start = f'"${{{variable}:-.}}"' if variable else "."
    elsewhere = spoken.get("runs_hooks_elsewhere")
    silence = [f"echo {_double_quoted(said)}" for said in [silence_of(slot).stdout] if said]
    if location.sh:
        arguments = [location.sh, slot.agent.id, slot.native, location.hook_list]
        launch, opened = '(. "${1-}/hook.sh")', f'[ -e "${{1-}}/{open_marker(slot)}" ]'
    else:
        arguments = [slot.agent.id, slot.native, '"${PWD%/}"']
        walk = "until [ -d .crosshook -o -e .git -o . -ef / ]; do cd -P .. || break; done; (. .crosshook/hook.sh)"
        launch, opened = f"cd {start}; {walk}" if variable else walk, f"[ -e .crosshook/{open_marker(slot)} ]"
    steps = [" ".join(["set +e", *arguments, *filter(None, [refusal_word])])]
    if location.only_in and not elsewhere:
        repo, leave = sh_text(f"{location.only_in.as_posix()}/"), "; ".join([DRAIN, *silence, "exit 0"])
        worktree = _sh_in_a_worktree(slot, location.only_in)
        steps.append(f"cd -P {start} && case ${{PWD%/}}/ in {repo}*) ;; *) {worktree} || {{ {leave}; }};; esac")
    steps += _sh_steps_for_every_repo(slot, start, silence) if location.hook_list == EVERY_REPO else []
    steps += [launch, "case $? in 75) exit 0;; 76) exit 2;; esac" if _may_exit_2(slot) else "[ $? = 75 ] && exit"]
    refusal = _refusal(slot, location)
    if refusal is None:
        return "; ".join([*steps, DRAIN, *silence])
    excuses = [*[_PAUSED] * location.pausable, *([opened] if slot.fixed else [])]
    excuses += [_sh_has_own_entry(slot)] if location.hook_list == EVERY_REPO and _may_be_untrusted(slot) else []
    if location.only_in and elsewhere:  # only the payload tells whether the call is this repo's
        excuses.append(f"! command -p grep -qF {sh_text(location.only_in.as_posix())}")
    else:
        steps.append(DRAIN)
    refuse = f'echo "${{{len(arguments) + 1}-}}"'
    if refusal.exit_code or silence:
        refuse = f"{{ {refuse}{'' if refusal.stdout else ' >&2'}; exit {refusal.exit_code}; }}"
    return "; ".join([*steps, " || ".join([*excuses, refuse]), *silence])


def _sh_in_a_worktree(slot: Slot, repo: Path) -> str:
    """Where trust is tied to the entry's bytes, they stay as released, and look no further than the nearest repo."""
    common = _git_folder(repo)
    if slot.agent.entry.get("trusts_bytes") and not repo.is_relative_to(common):
        nearest = next((folder for folder in (repo, *repo.parents) if (folder / ".git").exists()), repo)
        climb = "until [ -e .git -o . -ef / ]; do cd -P .. || break; done"
        return f"({climb}; {_IS_A_WORKTREE.format(sh_text((nearest / '.git').as_posix()))})"
    return f"(until {_IS_A_WORKTREE.format(sh_text(common))}; do [ . -ef / ] && exit 1; cd -P .. || exit; done)"


def _sh_steps_for_every_repo(slot: Slot, start: str, silence: list[str]) -> list[str]:
    """It starts no Python away from crosshook's repos, or where the agent surely runs the project's own entry."""
    is_needed = [
        f"cd -P {start}",
        _NEAR_A_POLICY,
        *([] if _may_be_untrusted(slot) else [f"! {_sh_has_own_entry(slot)}"]),
    ]
    return [f"{' && '.join(is_needed)} || {{ {'; '.join([DRAIN, *silence, 'exit 0'])}; }}"]


def _sh_has_own_entry(slot: Slot) -> str:
    return f'command -p grep -qs "{_project_tag(slot)}" {slot.agent.data["project"]["file"]}'


def _may_be_untrusted(slot: Slot) -> bool:
    """Then only the launcher can tell whether the agent has loaded the project's entry."""
    return bool(slot.agent.data.get("home_needs_no_trust"))


def _powershell_steps(slot: Slot, location: Location, refuse: str | None) -> str:
    steps = []
    if location.only_in:
        repo = ps_text(f"{location.only_in.as_posix()}/")
        inside = f"((Get-Location).Path.Replace([char]92, '/') + '/').StartsWith({repo}, 5)"
        own = ps_text(_git_folder(location.only_in))
        common = "(git rev-parse --path-format=absolute --git-common-dir 2>&1)"
        worktree = f"(Test-Path -LiteralPath ({own} + '/worktrees')) -and {common} -eq ({own})"
        steps.append(f"if (!{inside} -and !({worktree})) {{ exit 0 }}")
    if location.hook_list == EVERY_REPO:
        own_entry = f"Select-String -Quiet -ea 0 '{_project_tag(slot)}' {slot.agent.data['project']['file']}"
        is_far = "!(Test-Path .crosshook) -and !(Test-Path crosshook.toml)"
        climb = f"while ({is_far} -and (gi -Force .).Parent) {{ cd .. }}"
        steps += [] if _may_be_untrusted(slot) else [f"if ({own_entry}) {{ exit 0 }}"]
        steps.append(f"pushd .; {climb}; if ({is_far}) {{ exit 0 }}; popd")
    if location.powershell:
        folder, hook_list = f"({location.powershell})", f" {location.hook_list}"
        script, opened = (f"-LiteralPath ({location.powershell} + '/{n}')" for n in ("hook.ps1", open_marker(slot)))
    else:
        steps.append("while (!(Test-Path .crosshook) -and !(Test-Path .git) -and (gi -Force .).Parent) { cd .. }")
        folder, hook_list, script, opened = ".crosshook", "", ".crosshook/hook.ps1", f".crosshook/{open_marker(slot)}"
    # As a block and not as a file, which the machine's execution policy may forbid.
    block = f"([scriptblock]::Create((gc -Raw -ea Stop {script})))"
    steps.append(f"try {{ & {block} {folder} {slot.agent.id} {slot.native}{hook_list} }} catch {{}}")
    if refuse:
        paused = f"Test-Path {PAUSE_FILE} -NewerThan (Get-Date).AddHours(-1) -OlderThan (Get-Date).AddMinutes(1)"
        excuses = [*[paused] * location.pausable, *([f"Test-Path {opened}"] if slot.fixed else [])]
        unexcused = " -and ".join(f"!({excuse})" for excuse in excuses)
        steps.append(f"if ({unexcused}) {{ {refuse} }}" if excuses else refuse)
    return "; ".join([*steps, ps_reply(silence_of(slot))])


def _project_tag(slot: Slot) -> str:
    """A pattern for the tag of a project's entry, which does not itself hold that tag."""
    return f":projec[t] {slot.native};"


def _git_folder(repo: Path) -> str:
    return Path(os.path.normpath(git_folder(str(repo)) or repo / ".git")).as_posix()


def _may_exit_2(slot: Slot) -> bool:
    """Whether any agent that runs this entry takes a reply by exit code. A fixed entry must be ready for that."""
    readers = (slot.agent, *guests(slot.agent))
    specs = [(e.dialect, e.dialect.events[native]) for e in readers for native in e.dialect.natives(slot.event)]
    forms = [spoken.replies.get(str(name), {}) for spoken, spec in specs for name in spec.values()]
    return slot.fixed or any("$exit" in form for form in forms)


def _text_of(reply: Reply) -> str:
    if reply.stdout.startswith("{"):
        return json.dumps(json.loads(reply.stdout), separators=(",", ":"))
    return reply.stdout or reply.stderr


def _double_quoted(text: str) -> str:
    """For our own words, inside a line that stands in single quotes."""
    return '"' + text.replace('"', '\\"') + '"'


def sh_text(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'").replace("$", "$''").replace("#>", "#''>") + "'"


def ps_text(text: str) -> str:
    doubled = "".join(c * 2 if c in POWERSHELL_QUOTES else c for c in text)
    return "'" + doubled.replace("$", "$'+'").replace("\n", "'+[char]10+'") + "'"


def ps_reply(reply: Reply) -> str:
    if reply.stderr:
        return f"[Console]::Error.WriteLine({ps_text(reply.stderr)}); [Environment]::Exit({reply.exit_code})"
    return f"{ps_text(reply.stdout)}; exit 0" if reply.stdout else "exit 0"
