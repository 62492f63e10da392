"""Agents that are on a `Project`'s machine, and a call as such an agent makes it: through every entry that it loads."""

import json
import shutil
import subprocess
from types import SimpleNamespace

from crosshook import Event, testing
from crosshook.adapters.registry import agent, every_agent
from crosshook.config import Scope
from crosshook.evidence import trying
from crosshook.outputs.wiring.bound_list import Binding, folder
from crosshook.runtime.engine.folder_trust import is_trusted
from tests.support.git import GIT
from tests.support.project import Project
from tests.support.windows import WINDOWS

START = Event("crosshook", "session_start")
ROOT_ONLY = [each.id for each in every_agent() if each.root_only]
HOME_ONLY = [each.id for each in every_agent() if each.home_only]


def put_on_the_machine(project, *agents, version=""):
    for name in agents:
        program = project.bin / agent(name).data["programs"][0]
        program.write_text(f"#!/bin/sh\necho {version}\n")
        if WINDOWS:
            program.with_suffix(".cmd").write_text(f"@echo.{version}\n")
        program.chmod(0o755)
    return project


def cloned(project, name="clone"):
    """A teammate's, on a machine of their own."""
    clone = Project(project.base / "teammate", name)
    shutil.rmtree(clone.root / ".git")
    subprocess.run([GIT, "clone", "-q", project.root, clone.root], check=True, env={"HOME": str(clone.home)})
    (clone.bin / "git").symlink_to(GIT)
    return clone


def trust_in_claude(project):
    project.put(
        project.home / ".claude.json", json.dumps({"projects": {str(project.root): {"hasTrustDialogAccepted": True}}})
    )


def started_in(project, name, cwd, event, session="s1", env=None):
    """The strictest answer of the bound entries, and of the project's if the agent loads that there."""
    each, start = agent(name), (project.root / cwd).resolve()
    event.cwd, event.session_id = str(start), session
    native, payload = testing.payload_for(event, name)
    with project.entered():
        bindings = [Binding.read(path) for path in folder().glob("repos/*.json")]
        entries = {trying.bound_entry(each, native, binding) for binding in bindings}
        skips = each.data.get("home_needs_no_trust") and not is_trusted(name, str(start), each.trust_files())
        entries |= {trying.installed(each, native, Scope(start))} if each.root_only and not skips else set()
    variables = dict.fromkeys(filter(None, [each.dialect.data.get("project_variable")]), str(start)) | (env or {})
    runs = [project.run(entry.command, payload, cwd=cwd, env=variables) for entry in filter(None, entries)]
    outcomes = {testing.read_reply(name, native, done.out, done.err, done.code).outcome for done in runs}
    outcome = next((each for each in ("deny", "escalate", "transform", "vouch") if each in outcomes), "allow")
    return SimpleNamespace(outcome=outcome, said="".join(done.out + done.err for done in runs))
