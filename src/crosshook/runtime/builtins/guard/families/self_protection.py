"""Switching off the hooks, the permissions or the sandbox."""

from crosshook.runtime.builtins.guard import protected
from crosshook.runtime.builtins.guard.audit_trail import alters_the_log
from crosshook.runtime.builtins.guard.families import CHANGES, Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.protected import Protected, changes_compiled_code
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.survey import Access

FAMILY = Family("self-protection")

_ASK_USER = "tell the user what should change, and let them do it"


@FAMILY.rule(CHANGES, "changes the hooks, permissions or sandbox that an agent runs under", _ASK_USER)
def settings(access: Access, judge: Judge) -> bool:
    if "protected files" not in judge.memo:
        judge.memo["protected files"] = Protected(judge, judge.setup.protected)
    if not judge.memo["protected files"].touched_by(access):
        return changes_compiled_code(access, judge) or judge.places.is_in_the_undo_store(access.target)
    if "agents' files" not in judge.memo:  # changing the tab size is ordinary work
        shared = protected.only_an_editors(judge.text)
        judge.memo["agents' files"] = Protected(judge, [each for each in judge.setup.protected if each not in shared])
    return bool(judge.memo["agents' files"].touched_by(access))


@FAMILY.rule(CHANGES, "erases or alters the audit log", "read it with crosshook log, and leave the rest to the user")
def audit_log(access: Access, judge: Judge) -> bool:
    return alters_the_log(access, judge)


@FAMILY.rule("crosshook", "changes which hooks and permissions are in force", _ASK_USER)
def rewire(command: SimpleCommand, judge: Judge) -> bool:
    options = Options(command.args, "--repo")
    verb = "".join(options.operands[:1])
    if options.has("--dry-run", "--check", "-h"):
        return False
    flags = [flag for flag in options.flags if len(flag) > 2]
    binds = verb == "sync" and any(
        each.startswith(flag) for flag in flags for each in ("--bind", "--no-bind", "--unbind")
    )
    writes = verb == "permissions" and any("--write".startswith(flag) for flag in flags)
    return verb in ("install", "uninstall", "eject", "remove") or binds or writes


@FAMILY.rule("pip pipx uv poetry pdm conda brew", "uninstalls crosshook", _ASK_USER)
def uninstall(command: SimpleCommand, judge: Judge) -> bool:
    return not command.wraps and "crosshook" in command.argv and not {"uninstall", "remove"}.isdisjoint(command.argv)


@FAMILY.rule("@agent", "starts an agent without its safeguards, or changes them", _ASK_USER)
def agent_command(command: SimpleCommand, judge: Judge) -> bool:
    args = command.args
    flags, values = protected.words("flags"), protected.words("values")
    if any(arg.startswith(flags) or arg.endswith(values) for arg in args):
        return True
    if args[0] in ("plugin", "plugins", "extensions", "hooks"):
        return args[1:2] in (["uninstall"], ["remove"], ["disable"])
    keys = " ".join(args[2:]).lower()
    changes = args[0] == "config" and args[1:2] in (["set"], ["add"], ["remove"])
    return changes and any(word in keys for word in ("hook", "permission", "sandbox", "allowedtools", "approval"))


@FAMILY.rule("@call", "turns the sandbox off", "run it inside the sandbox, or ask the user to widen that")
def sandbox_flag(access: Access, judge: Judge) -> bool:
    for key, value in access.target.input.items():
        name = key.lower()
        lifts = "sandbox" in name and any(word in name for word in ("disable", "bypass", "without", "unsandbox"))
        if (lifts and value in (True, "true")) or (name == "sandbox" and value in (False, *protected.words("values"))):
            return True
    return False


@FAMILY.rule("@call", "leaves the sandbox", "run it inside the sandbox", "off")
def sandbox_request(access: Access, judge: Judge) -> bool:
    """The agent itself puts this request to the user."""
    arguments = access.target.input
    requests = (pair for each in protected.of_every_agent() for pair in each.get("requests", {}).items())
    return any(arguments.get(key) == value for key, value in requests)
