"""Walks a call, and shows each command and each access to the rules that asked for it."""

from __future__ import annotations

import os

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.files import absolute
from crosshook.runtime.shell.model import Command, Walk
from crosshook.runtime.shell.unknown import is_known, shown
from crosshook.runtime.shell.walk import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.builtins.guard.places import Places
    from crosshook.runtime.builtins.guard.policy import Policy
    from crosshook.runtime.builtins.guard.rule import Access, Finding, Rule
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

_MAX_NESTING = 4  # a one-liner that runs a shell that runs a one-liner...
_MAX_FINDINGS_PER_RULE = 5
_FOLDER_KEYS = ("workdir", "cwd", "Cwd", "working_directory", "working_dir", "dir_path", "directory")
_REDIRECT_ACTIONS = {">": "overwrite", ">>": "edit"}


class Judge:
    """`findings` include those of rules that are off, and `commands` all that was walked, for `guard explain`."""

    def __init__(self, setting: Setting, policy: Policy, cwd: str | None, home: str | None = None) -> None:
        self.setting = setting
        self.policy = policy
        self.cwd = portable(cwd or setting.root)
        self.home = portable(home or os.path.expanduser("~"))
        self.walk = Walk()
        self.text = ""  # the command, or the text that a tool adds and removes
        self.commands: list[Command] = []
        self.findings: list[Finding] = []
        self.memo: dict[object, Any] = {}  # for rules that would otherwise search the whole walk each time
        self.made_from: dict[str, list[str]] = {}  # a copy or an archive made earlier in the call: its sources
        self._reported: dict[str, list[str]] = {}
        self._places: Places | None = None
        self._nesting = 0
        self._speaks_sh = True

    @property
    def places(self) -> Places:
        if self._places is None:
            from crosshook.runtime.builtins.guard.places import Places

            self._places = Places(portable(self.setting.root), self.home, self.cwd)
        return self._places

    def event(self, event: Event) -> None:
        if event.event == "pre_tool" and event.kind == "shell":
            arguments = event.input if isinstance(event.input, dict) else {}
            # Most of PowerShell is bad syntax to us. What reads as sh is judged, but the rest is no reason to ask.
            tool = (event.tool or "").lower()
            self._speaks_sh = "powershell" not in tool and (os.name != "nt" or tool == "bash")
            folder = next((arguments[key] for key in _FOLDER_KEYS if isinstance(arguments.get(key), str)), ".")
            self.shell(event.command or "", portable(absolute(folder, self.cwd)))
            if any("sandbox" in key.lower() or "escalat" in key for key in arguments):
                self.access("call", event, None, "a request to run outside the sandbox")
        elif event.event == "pre_tool":
            from crosshook.runtime.builtins.guard.tool_calls import judge_tool_call

            judge_tool_call(event, self)
        if self.policy.scan_secrets and event.event == "pre_tool" and event.content:
            self.access("text", event.content, None, f"the text for {event.path or 'a file'}")
        if self.policy.scan_secrets and event.event == "prompt_submit" and event.prompt:
            self.access("prompt", event.prompt, None, "the prompt")

    def shell(self, text: str, cwd: str) -> None:
        variables = {"HOME": self.home, "USER": self.home.rpartition("/")[2], "TMPDIR": "/tmp", "SHELL": "/bin/sh"}
        self.text = self.text or text
        outer, self.walk = self.walk, walk(text, cwd, variables)
        self._nesting += 1
        if (self.walk.problem and self._speaks_sh) or self._nesting > _MAX_NESTING:
            self.access("unreadable", text, None, f"{text[:80]} ({self.walk.problem or 'it nests too deeply'})")
        if self._nesting <= _MAX_NESTING:
            self.commands += self.walk.commands
            for command in self.walk.commands:
                self.command(command)
            for file in self.walk.files:
                if file.path and file.path != "/dev/null":
                    self._redirection(file.path, file.mode, file.writers[-1] if file.writers else None)
        self._nesting -= 1
        self.walk = outer

    def _redirection(self, path: str, mode: str, writer: Command | None) -> None:
        from crosshook.runtime.builtins.guard.accesses import judge_redirection

        judge_redirection(_REDIRECT_ACTIONS.get(mode, "read"), path, f"{mode} {path}", writer, self)

    def command(self, command: Command) -> None:
        if self.policy.custom:
            from crosshook.runtime.builtins.guard.patterns import judge_custom_rules

            judge_custom_rules(command, self)
        if "--help" in command.argv and "--" not in command.argv[: command.argv.index("--help")]:
            return
        program = families.program(command.name) if is_known(command.name) else "@computed"
        if "".join(command.argv[1:2]) in families.EVERYDAY.get(program, ()):
            return
        if program in families.ACCESSORS:
            from crosshook.runtime.builtins.guard.accesses import judge_accesses

            judge_accesses(program, command, self)
        if program in families.INTERPRETERS:
            from crosshook.runtime.builtins.guard.interpreters import judge_interpreter

            judge_interpreter(program, command, self)
        if program in families.RUNNERS and (inner := _tool_run_by(program, command)):
            self.command(inner)
        if len(command.argv) > 1 and self._is_agent(program):
            self._apply("@agent", command, command)
        self._apply(program, command, command)

    def _is_agent(self, program: str) -> bool:
        """An agent's program is named like the folder of its settings."""
        if "protected" not in self.memo:
            self.memo["protected"] = " ".join(self.setting.protected)
        protected = self.memo["protected"]
        return f"~/.{program}/" in protected or f"~/.config/{program}/" in protected

    def access(
        self, action: str, target: object, command: Command | None, words: str = "", listed: bool = False
    ) -> None:
        from crosshook.runtime.builtins.guard.rule import Access

        access = Access(action, target, command, words)
        access.listed = listed
        self._apply("@" + action, access, command)

    def _apply(self, trigger: str, subject: Command | Access, command: Command | None) -> None:
        for family in families.triggered_by(trigger):
            for rule, test in family.tests.get(trigger, ()):
                if len(self._reported.get(rule.name, ())) < _MAX_FINDINGS_PER_RULE and (found := test(subject, self)):
                    self.report(rule, found if isinstance(found, str) else str(subject), command)

    def report(self, rule: Rule, words: str, command: Command | None) -> None:
        from crosshook.runtime.builtins.guard.rule import Finding

        if command and self.policy.allowed and not rule.name.startswith("self-protection."):
            from crosshook.runtime.builtins.guard.patterns import is_allowed

            if is_allowed(command, self):
                return
        reported = self._reported.setdefault(rule.name, [])
        if words not in reported and len(reported) < _MAX_FINDINGS_PER_RULE:
            reported.append(words)
            self.findings.append(Finding(rule, self.policy.level(rule.name, rule.level), shown(words)))


def _tool_run_by(program: str, command: Command) -> Command | None:
    """The tool in `python -m alembic`, `php artisan` or `yarn prisma`. `yarn rm` is no `rm`, hence the short list."""
    for index, arg in enumerate(command.argv[1:6], 1):
        name = arg.rpartition("/")[2]
        if name in families.TOOLS or (name in families.MODULES and command.argv[index - 1] == "-m"):
            return Command(command.argv[index:], command.cwd, command.stdin, command.stdout, command)
        if program in families.INTERPRETERS and (arg in ("-c", "-e") or not arg.startswith("-")):
            break
        if arg in ("add", "remove", "install", "why", "info", "view", "update", "upgrade"):
            break
    return None


def portable(path: str) -> str:
    """The path with forward slashes. A Windows drive becomes a top folder, as Git Bash writes it: /c/Users."""
    if path[1:3] in (":/", ":\\"):
        path = f"/{path[0].lower()}{path[2:]}".replace("\\", "/")
    return path.rstrip("/") or "/"
