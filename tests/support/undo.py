"""A wired repo in which calls really run, between the two hooks that Claude Code would send."""

import itertools
import json
import os
import shutil
import stat
import subprocess

from tests.support.git import commit, start

_ids = itertools.count()


def tree(root, *, without=(".git",)):
    """Each file and link with its mode and bytes, and each folder with its mode."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in without]
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            held = None if stat.S_ISDIR(mode) else os.readlink(path) if stat.S_ISLNK(mode) else _bytes(path)
            found[os.path.relpath(path, root)] = mode, held
    return found


def _bytes(path):
    with open(path, "rb") as file:
        return file.read()


class Desk:
    def __init__(self, project, config="", agents="claude_code"):
        self.project, self.root, self.put, self.read, self.cli = (
            project,
            project.root,
            project.put,
            project.read,
            project.cli,
        )
        shutil.rmtree(project.root / ".git")
        start(project)
        project.env["PATH"] += os.pathsep + os.defpath
        project.put(project.home / ".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
        project.put(".gitignore", ".env\ndata/\ndist/\nnode_modules/\n")
        project.put("src/app.py", "one\n")
        project.cli("init", "--agents", agents)
        self.configure(config)
        commit(project)

    @property
    def store(self):
        (found,) = self.project.home.glob(f".local/state/crosshook/{self.root.name}-*/undo")
        return found

    def configure(self, more):
        self.put("crosshook.toml", self.read("crosshook.toml") + more)
        self.cli("sync")

    def sh(self, line, check=True):
        options = {"cwd": self.root, "env": self.project.env, "capture_output": True, "text": True, "check": check}
        return subprocess.run(["bash", "-c", line], **options).stdout

    def send(self, native, session="s1", agent="claude_code", **fields):
        payload = {"hook_event_name": native, "session_id": session, "cwd": str(self.root), **fields}
        return self.project.send(agent, native, payload)

    def begin(self, line, **fields):
        """Gives the call, for `end`, and the answer to it."""
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": f"t{next(_ids)}", **fields}
        return call, self.send("PreToolUse", **call)

    def end(self, call):
        return self.send("PostToolUse", **call, tool_response={"stdout": "", "stderr": ""})

    def call(self, line, **fields):
        call, answer = self.begin(line, **fields)
        assert answer.outcome == "allow", answer.reason
        self.sh(line, check=False)
        return self.end(call)

    def script(self, text, **fields):
        """Out of the guard's sight."""
        (self.project.base / "script.sh").write_text(text)
        return self.call("bash ../script.sh", **fields)

    def steps(self, *arguments):
        return [json.loads(line) for line in self.cli("changes", "--json", *arguments).out.splitlines()]

    def changed(self, step=-1):
        return {each["path"]: each["action"] for each in self.steps()[step]["files"]}

    def tree(self):
        return tree(self.root)
