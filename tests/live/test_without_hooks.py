"""Agents with no hooks have no recipe. Their instructions still have to reach the model."""

import json
import subprocess

import pytest

from crosshook.rig import Program, cache_dir
from crosshook.rig.agent_sandbox import AgentSandbox
from crosshook.rig.model import Model
from crosshook.rig.network import Network
from crosshook.rig.programs import install_package, node_folder

OURS, MINE, AT_HOME = "Prefer the lilac build.", "Mind the amber tests.", "Greet the ochre team."


def aider(box, url):
    quiet = ["--no-check-update", "--no-analytics", "--no-show-model-warnings", "--no-show-release-notes"]
    model = ["--model=openai/scripted", f"--openai-api-base={url}/v1", "--openai-api-key=dummy", "--map-tokens=0"]
    return [*quiet, *model, "--no-gitignore", "--yes-always", "--message=go"]


def continue_cli(box, url):
    model = {"name": "scripted", "provider": "openai", "model": "scripted", "apiBase": f"{url}/v1", "apiKey": "dummy"}
    config = {"name": "rig", "version": "1.0.0", "schema": "v1", "models": [model]}
    return ["--config", str(box.put(box.home / ".continue/config.yaml", json.dumps(config))), "-p", "go"]


AGENTS = {
    "aider": ("pypi", "aider-chat==0.86.2", "bin/aider", aider),
    "continue_cli": ("npm", "@continuedev/cli@1.5.47", "node_modules/.bin/cn", continue_cli),
}


def times_seen(box, arguments):
    with Network() as network:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        started = box.started(arguments(box, network.url), network, {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}, **streams)
        with started as child, Model(network.listener, ()) as model:
            child.wait(180)
    return [max(request.text.count(text) for request in model.requests) for text in (OURS, MINE, AT_HOME, "Unread.")]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_users_text_and_the_projects_reach_the_model_once(agent):
    registry, requirement, executable, arguments = AGENTS[agent]
    install_package(cache_dir() / agent, registry, requirement)
    with AgentSandbox(agent, Program(cache_dir() / agent / executable, True, (str(node_folder()),))) as box:
        box.put("unread.md", "Unread.\n")
        box.crosshook("instructions", "--user", "--agents", agent, "--text", AT_HOME)
        assert times_seen(box, arguments) == [0, 0, 1, 0]
        box.put("AGENTS.md", MINE + "\n")
        box.crosshook("instructions", "--agents", agent, "--text", OURS)
        # Aider takes `read` from one config file alone, and the project's wins.
        assert times_seen(box, arguments) == [1, 1, agent != "aider", 0]
