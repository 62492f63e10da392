"""Runs a real coding agent against a scripted model, in a throwaway HOME and repo, on loopback only.

with Box("claude_code") as box:
    run = box.run([box.recipe.shell("echo hi > marker")])
    assert (box.repo / "marker").exists() and run.finished
"""

from crosshook.rig.box import Box, Run
from crosshook.rig.network import isolation_fault, isolation_warning
from crosshook.rig.programs import Program, cache_dir, find_program, install_agent
from crosshook.rig.recipe import BareHooks, Launch, Options, Recipe, load_recipe, runnable_agents
from crosshook.rig.sandbox import Sandbox
from crosshook.rig.script import INPUT_TOKENS, OUTPUT_TOKENS, Call, Request, Say, Step

__all__ = [
    "INPUT_TOKENS",
    "OUTPUT_TOKENS",
    "BareHooks",
    "Box",
    "Call",
    "Launch",
    "Options",
    "Program",
    "Recipe",
    "Request",
    "Run",
    "Sandbox",
    "Say",
    "Step",
    "cache_dir",
    "find_program",
    "install_agent",
    "isolation_fault",
    "isolation_warning",
    "load_recipe",
    "runnable_agents",
]
