"""Shows each command and each access of a call to the rules that asked for it."""

from __future__ import annotations

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.shell.unknown import shown
from crosshook.runtime.effects.survey import Survey, mentions_sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.builtins.guard.places import Places
    from crosshook.runtime.builtins.guard.rule import GuardRule, Objection, Setting
    from crosshook.runtime.builtins.guard.settings import GuardSettings
    from crosshook.runtime.effects.access import Access
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.event import Event
    from crosshook.runtime.launcher.builtin import HookSetup

_MAX_OBJECTIONS_PER_RULE = 5


class Judge(Survey):
    """`objections` include those of rules that are off, for `guard explain`."""

    def __init__(self, setup: HookSetup, settings: GuardSettings, cwd: str | None, home: str | None = None) -> None:
        super().__init__(setup.root, cwd, home)
        self.setup = setup
        self.settings = settings
        self.objections: list[Objection] = []
        self.rests_on_state = False  # whether git or the disk was asked, so that another day's verdict may differ
        self.session: str | None = None
        self.spelt_out: list[str] = []  # the files that the call writes text of the agent's own to
        self._reported: dict[str, list[str]] = {}
        self._places: Places | None = None

    @property
    def places(self) -> Places:
        if self._places is None:
            from crosshook.runtime.builtins.guard.places import Places

            self._places = Places(self.root, self.home, self.cwd)
        return self._places

    def event(self, event: Event) -> None:
        if event.event == "pre_tool":
            self.session = event.session_id
            self.tool_call(event)
            self._judge_tool(event)
            if mentions_sandbox(event):
                self.access("call", event, None, "a request to run outside the sandbox")
        if self.settings.scan_secrets and event.event == "pre_tool" and event.content:
            self.access("text", event.content, None, f"the text for {event.path or 'a file'}")
        if event.event == "prompt_submit" and "@" in (event.prompt or ""):
            from crosshook.runtime.effects.tool_calls import survey_mentions

            survey_mentions(event.prompt or "", self)
        if self.settings.scan_secrets and event.event == "prompt_submit" and event.prompt:
            self.access("prompt", event.prompt, None, "the prompt")

    def _judge_tool(self, event: Event) -> None:
        spoken = dialect.find(event.agent)
        if spoken and "unhooked" in spoken.data and not self.settings.allows_unhooked:
            from crosshook.runtime.unhooked import opened_route

            if route := opened_route(event, self.commands):
                self.access("unhooked", route, None, route)
        key = spoken.tools.get(event.tool or "", {}).get("discards") if spoken else None
        if key and isinstance(event.input, dict) and event.input.get(key) in (True, "true"):
            self.access("discard", key, None, f"{event.tool} {key}")

    def on_command(self, command: SimpleCommand) -> None:
        if self.settings.custom:
            from crosshook.runtime.builtins.guard.patterns import judge_custom_rules

            judge_custom_rules(command, self)

    def on_program(self, program: str, command: SimpleCommand) -> None:
        if len(command.argv) > 1 and self.is_agent(program):
            self._apply("@agent", command, command)
        self._apply(program, command, command)

    def on_access(self, access: Access) -> None:
        if self.settings.live_git and access.action in ("overwrite", "edit"):
            stream = self.walk.written.get(access.target)
            if stream.exact if stream else access.command is None:
                self.spelt_out.append(access.target)
        self._apply("@" + access.action, access, access.command)

    def is_known_folder(self, name: str) -> bool:
        return any(name in each for each in self.setup.protected)

    def is_agent(self, program: str) -> bool:
        """An agent's program is named like the folder of its settings."""
        if "protected" not in self.memo:
            self.memo["protected"] = " ".join(self.setup.protected)
        protected = self.memo["protected"]
        return f"~/.{program}/" in protected or f"~/.config/{program}/" in protected

    def _apply(self, trigger: str, subject: SimpleCommand | Access, command: SimpleCommand | None) -> None:
        for family in families.triggered_by(trigger):
            for rule, test in family.tests.get(trigger, ()):
                is_full = len(self._reported.get(rule.name, ())) >= _MAX_OBJECTIONS_PER_RULE
                if (not is_full or self._setting(rule, subject) == "secret_paths") and (found := test(subject, self)):
                    self.report(
                        rule,
                        found if isinstance(found, str) else str(getattr(subject, "as_written", subject)),
                        command,
                        self._setting(rule, subject),
                    )

    def _setting(self, rule: GuardRule, subject: SimpleCommand | Access) -> Setting:
        target = getattr(subject, "target", "")
        if rule.name in ("secret-read.file", "secret-send.file") and self.settings.path_lists["secret_paths"]:
            from crosshook.runtime.builtins.guard.secret_files import is_listed

            return "secret_paths" if is_listed(target, self) else None
        return {"project-files.protected-path": "protected_paths", "secret-read.ignored": "ignore_files"}.get(rule.name)

    def report(self, rule: GuardRule, words: str, command: SimpleCommand | None, setting: Setting = None) -> None:
        from crosshook.runtime.builtins.guard.rule import Objection

        if command and self.settings.allowed and not rule.name.startswith("self-protection."):
            from crosshook.runtime.builtins.guard.patterns import is_allowed

            if is_allowed(command, self):
                return
        reported = self._reported.setdefault(rule.name, [])
        is_first_of_team = setting and not any(each.setting == setting for each in self.objections)
        if is_first_of_team or (words not in reported and len(reported) < _MAX_OBJECTIONS_PER_RULE):
            reported.append(words)
            self.objections.append(Objection(rule, self.settings.level(rule.name, rule.level), shown(words), setting))
