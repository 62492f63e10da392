import subprocess
from functools import partial

import pytest

from crosshook import testing
from crosshook.runtime.builtins import rules
from crosshook.runtime.engine.builtin import HookSetup


@pytest.fixture
def root(tmp_path):
    for name in ("db/migrations/1.sql", "src/a.ts", "src/gen/api.ts", "api/a.py", "vault.yml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("old\n")
    (tmp_path / "src/link.test.ts").symlink_to("a.ts")
    for folder, branch in ((".", "main"), ("other", "topic")):
        subprocess.run(["git", "init", "-q", "-b", branch, tmp_path / folder], check=True)
    return tmp_path


@pytest.fixture
def judge(root):
    from crosshook.config import Scope  # not at the top: this folder also runs on Python 3.9
    from crosshook.config.loading import parse

    def decision(toml, call, trial=False):
        hook, *_ = parse(Scope(root), f"[[rule]]\n{toml}".encode()).hooks
        build = partial(testing.shell, call) if isinstance(call, str) else call
        event = build(cwd=str(root)) if callable(build) else build
        return rules.handle(event, HookSetup(hook.table, str(root), trial=trial))

    return decision
