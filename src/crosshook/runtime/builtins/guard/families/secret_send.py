"""Sending secrets to another machine."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import NETWORK
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.survey import Access

FAMILY = Family("secret-send")


@FAMILY.rule("@send", "sends secrets off this machine", "send a template with the values left out, or ask the user")
def file(access: Access, judge: Judge) -> bool:
    from crosshook.runtime.builtins.guard.secret_files import is_secret, may_be_key

    is_named_so = access.target.rpartition("/")[2].partition(".")[0] in ("secrets", "credentials")
    is_named_so = (
        is_named_so and access.target.endswith((".json", ".yaml", ".yml", ".toml")) and ".example" not in access.target
    )
    return is_named_so or access.target == judge.home or may_be_key(access.target) or is_secret(access.target, judge)


@FAMILY.rule(
    " ".join(["@send @send-environment", *NETWORK]),
    "sends the whole environment off this machine",
    "pass the one variable that is needed",
)
def environment(subject: SimpleCommand | Access, judge: Judge) -> bool:
    if not isinstance(subject, Access):
        sources = subject.stdin.writers[-16:] + [each for arg in subject.args for each in judge.walk.producers(arg)]
    elif subject.action == "send":
        written = judge.walk.written.get(subject.target)
        sources = written.writers[-16:] if written else []
    else:
        return True
    return any(map(_dumps_environment, judge.walk.upstream(sources, limit=64)))


def _dumps_environment(command: SimpleCommand) -> bool:
    if command.name == "set":
        return not command.args
    return command.name in ("env", "printenv", "export", "declare") and all(arg[:1] == "-" for arg in command.args)
