"""Runs a real coding agent against a scripted model, in a throwaway HOME and repo, on loopback only.

with Box("claude_code") as box:
    run = box.run([box.recipe.shell("echo hi > marker")])
    assert (box.repo / "marker").exists() and run.finished
"""

from crosshook.rig.agents import find_program, install_agent, load_recipe, runnable_agents
from crosshook.rig.box import AgentRun, Box
from crosshook.rig.network import isolation_fault, isolation_warning
from crosshook.rig.programs import Program, cache_dir
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe
from crosshook.rig.sandbox import Sandbox
from crosshook.rig.script import INPUT_TOKENS, OUTPUT_TOKENS, Request, Say, ScriptedCall, Step

__all__ = [
    "INPUT_TOKENS",
    "OUTPUT_TOKENS",
    "AgentRun",
    "BareHooks",
    "Box",
    "Launch",
    "Options",
    "Program",
    "Recipe",
    "Request",
    "Sandbox",
    "Say",
    "ScriptedCall",
    "Step",
    "cache_dir",
    "find_program",
    "install_agent",
    "isolation_fault",
    "isolation_warning",
    "load_recipe",
    "runnable_agents",
]
