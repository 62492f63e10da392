"""Kilo Code CLI, a fork of opencode."""

from dataclasses import replace

from crosshook.adapters.opencode.recipe import OpenCode
from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.recipe import Launch, Options
from crosshook.rig.routes import Route
from crosshook.rig.script import ScriptedCall


class Kilo(OpenCode):
    package = "@kilocode/cli"
    version = "7.7.7"
    executables = ("kilo",)
    slow = True
    patch_model = None
    prefix = "KILO"
    plugins = ".kilo/plugins"

    def prepare(self, box: AgentSandbox, options: Options) -> Launch:
        launch = super().prepare(box, options)
        return replace(launch, args=launch.args + ["--auto"] * options.approve)

    def routes(self) -> list[Route]:
        def start(command: str) -> ScriptedCall:
            return ScriptedCall("background_process", {"action": "start", "command": command})

        return [*super().routes(), Route("background_process", start)]

    def shell(self, command: str) -> ScriptedCall:
        return ScriptedCall("bash", {"command": command, "description": "Run a command"})


RECIPE = Kilo()
