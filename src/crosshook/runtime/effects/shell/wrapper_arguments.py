"""Finds the inner command among the arguments of the program that runs it."""

from __future__ import annotations

import os

from crosshook.runtime.effects.shell.launching import Launch, script_from
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.matching.spelling import on_disk

_REMOTE = ("ssh", "docker", "kubectl", "heroku")
_DIRECTORY_OPTIONS = {"env": "-C", "sudo": "-D", "pnpm": "-C --dir", "poetry": "-C"}


def wrapped(name: str, command: SimpleCommand, table: dict[str, tuple[str, int | None]]) -> list[Launch]:
    valued, skipped = table[name]
    options = Options(command.args, valued, stop=True)
    moving = f"--chdir --directory --cwd {_DIRECTORY_OPTIONS.get(name, '')}".split()
    while skipped is None:
        outer, before, name = name, options, " ".join([name, *options.operands[:1]])
        if options.operands and name not in table:
            return _installed_program(outer, options.operands, options.value(*moving), command)
        if not options.operands:
            return []
        valued, skipped = table[name]
        options = Options(options.operands[1:], valued, stop=True)
        options.pairs[:0] = [pair for pair in before.pairs if pair[0] in moving]
    if (name == "command" and options.has("-v", "-V")) or (name == "sudo" and options.has("-l", "-e")):
        return []
    if options.has("--help", "--version"):
        return []
    if skipped:  # options may also follow the host, the container or the lock file
        later = Options(options.operands[skipped:], valued, stop=True)
        options.operands = later.operands
        options.pairs += later.pairs
    launch = _inner(name, options, command)
    if launch is None:
        return []
    launch.remote = name.startswith(_REMOTE)
    launch.same_shell = name in ("command", "builtin")
    launch.directory = options.value(*moving)
    return [launch]


def _installed_program(runner: str, words: list[str], folder: str | None, command: SimpleCommand) -> list[Launch]:
    """As in `pnpm eslint`, where a package has put it in place."""
    if runner not in ("pnpm", "yarn", "bun"):
        return []
    places = (command.path(f"{each}/node_modules/.bin/{words[0]}") for each in (folder or ".", ".", "..", "../.."))
    return [Launch(words, directory=folder)] if any(os.path.isfile(on_disk(each)) for each in places) else []


def _inner(name: str, options: Options, command: SimpleCommand) -> Launch | None:
    words = options.operands
    if words and (name == "ssh" or (name == "watch" and not options.has("-x", "--exec"))):
        return Launch([], " ".join(words))
    if name == "ssh" or (name == "sudo" and not words and options.has("-s", "-i")):
        return script_from(command.stdin, [])
    if name == "uv run" and words[:1] == ["-"]:
        return Launch(["python", *words])
    script = options.value("-S", "--split-string") if name == "env" else None
    if name in ("flock", "npx", "npm exec"):
        script = options.value("-c", "--command", "--call")
    if script and name == "env":  # what follows the string is the inner command's, options included
        after = next(at for at, arg in enumerate(command.argv) if arg.endswith(script)) + 1
        return Launch(["env", *command.argv[after:]], script + ' "$@"')
    if script:
        return Launch([], " ".join([script, *words]))
    count = next((i for i, word in enumerate(words) if word != "-" and "=" not in word[1:]), len(words))
    if count == len(words):
        return None
    launch = Launch(words[count:])
    launch.env = {variable: value for variable, _, value in (word.partition("=") for word in words[:count])}
    if is_known(words[count]) and words[count].rfind("@") > 0:  # npx prisma@latest
        launch.argv[0] = words[count].rpartition("@")[0]
    return launch
