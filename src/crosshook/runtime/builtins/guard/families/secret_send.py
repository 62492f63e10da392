"""Sending secrets to another machine, or putting them where others will get them."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.effects.programs import NETWORK
from crosshook.runtime.effects.shell.model import SimpleCommand
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.secrets.files import may_hold_secrets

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


@FAMILY.rule(
    "git",
    "stages a file that holds secrets",
    "take the value out, put a secret file in .gitignore, or stage the others by name",
    "ask",
)
def staged(command: SimpleCommand, judge: Judge) -> str | None:
    from crosshook.runtime.effects.programs.git import Git

    git = Git(command)
    stages = git.verb in ("add", "stage", "commit") and not git.has("--dry-run", *["-n"] * (git.verb != "commit"))
    if not stages or command.remote:
        return None
    known, spelt = judge.setup.secrets, [*git.operands, *judge.effects.written()]
    if not (known.files or known.values or any(map(may_hold_secrets, spelt))):
        return None
    from crosshook.runtime.builtins.guard import publishing

    path = publishing.staged(git, judge)
    judge.rests_on_state = True
    return path and f"{command}  # {path}"


@FAMILY.rule(
    "http.server python php ruby busybox httpd caddy serve http-server live-server miniserve",
    "serves a file that holds secrets to the network",
    "serve a folder that holds none, or listen on 127.0.0.1 alone",
    "ask",
)
def served(command: SimpleCommand, judge: Judge) -> str | None:
    if command.remote or (command.name.startswith("python") and "-m" not in command.args):
        return None
    from crosshook.runtime.builtins.guard import publishing

    path = publishing.served(command, judge)
    return path and f"{command}  # {path}"


@FAMILY.rule(
    "@content",
    "is a real secret's value, and git would take that file",
    "write a placeholder or the variable's name, or use a file that git ignores",
    "ask",
)
def written(access: Access, judge: Judge) -> str | None:
    known, may_copy = judge.setup.secrets, judge.made_from or any(walk.written for walk in judge.effects.walks)
    if not (known.values and (may_copy or known.spans(judge.effects.event.content or ""))):
        return None
    from crosshook.runtime.builtins.guard import publishing

    return publishing.written(judge)
