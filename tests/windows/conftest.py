import json
import os

import pytest

from crosshook.adapters.registry import agent
from crosshook.outputs.wiring.entries import argv_of
from crosshook.testing import payload_for, read_reply
from tests.support.windows import WINDOWS, folder_of

collect_ignore_glob = [] if WINDOWS else ["test_*.py"]


@pytest.fixture
def project(project):
    project.relies_on_sh = False
    return project


@pytest.fixture
def through_its_entry(project):
    """Sends an event the way that the agent does, with no short cut."""

    def send(agent_id, event, **options):
        event.cwd = str(project.root)
        native, payload = payload_for(event, agent_id)
        argv = argv_of(project.entry(agent_id, native), agent(agent_id).host)
        done = project.run(argv, payload, shell=(), cwd=".agents" * (agent_id == "antigravity"), **options)
        return read_reply(agent_id, native, done.out, done.err, done.code)

    return send


@pytest.fixture
def hook(project):
    def wire(command, more=""):
        table = f'[[hook]]\nname = "h"\ncommand = {json.dumps(command)}\n{more}\n'
        project.put("crosshook.toml", f'version = 1\nagents = ["claude_code"]\n{table}')
        project.cli("sync")

    return wire


@pytest.fixture
def without_python():
    return {"PATH": os.pathsep.join([folder_of("pwsh"), folder_of("cmd")])}
