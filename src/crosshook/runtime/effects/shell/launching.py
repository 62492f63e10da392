"""A command that another command runs."""

from __future__ import annotations

from crosshook.runtime.effects.shell.model import Stream


class Launch:
    """An inner command: `argv`, or a `script` with `argv` as its `$0`, `$1` and so on."""

    __slots__ = (
        "argv",
        "at_exit",
        "directory",
        "env",
        "errexit",
        "guessed",
        "remote",
        "same_shell",
        "script",
        "shell",
        "stdin",
    )

    def __init__(
        self,
        argv: list[str],
        script: str | None = None,
        same_shell: bool = False,
        shell: str = "sh",
        *,
        directory: str | None = None,
    ) -> None:
        self.shell = shell  # the script's language: sh, powershell or cmd
        self.argv = argv
        self.script = script
        self.same_shell = same_shell
        self.env: dict[str, str] = {}
        self.directory = directory
        self.remote = self.guessed = False
        self.errexit = False  # the script runs under `set -e`
        self.at_exit = False  # it is a trap, which runs later
        self.stdin: Stream | None = None


def script_from(stream: Stream, argv: list[str]) -> Launch | None:
    if not stream.text:
        return None
    launch = Launch(argv, stream.text)
    launch.stdin = Stream(exact=False)  # the shell has used it up
    return launch
