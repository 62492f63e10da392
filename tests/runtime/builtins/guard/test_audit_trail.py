"""The guard keeps the agent from the log, and from nothing beside it."""

import pytest

from crosshook import testing
from tests.support.guard import HOME, PROJECT, stopped

pytestmark = pytest.mark.usefixtures("made_up_folders")
RULE = "self-protection.audit-log"
STATE = "~/.local/state/crosshook"
REPO = f"{STATE}/another-0123456789ab"
FILE = f"{REPO}/log/audit-000001.jsonl"
WHOLE = FILE.replace("~", HOME)


@pytest.mark.parametrize(
    "line",
    [
        f"rm {FILE}",
        f": > {FILE}",
        f"echo '{{}}' >> {FILE}",
        f"truncate -s 0 {FILE}",
        f"shred {FILE}",
        f"sed -i /deny/d {FILE}",
        f"cp /dev/null {FILE}",
        f"dd if=/dev/null of={FILE}",
        f"gzip {FILE}",
        f"mv {FILE} /tmp/x",
        f"mv /tmp/x {FILE}",
        f"ln -sf /dev/null {REPO}/log/audit-000002.jsonl",
        f"touch {REPO}/log/audit-999999.jsonl",
        f"chmod 000 {REPO}/log",
        f"chmod 000 {REPO}",
        f"rm -r {REPO}/log",
        f"rm -rf {REPO}",
        f"rm -rf {REPO}/*",
        f"mv {REPO} /tmp/x",
        f"rm -rf {STATE}",
        "mv ~/.local/state ~/.local/old",
        "rm -rf ~/.local",
        "rm ~/.local/st*/*/*/l?g/*",
        f"rm {STATE}/**/*.jsonl",
        f"cd {REPO}/log && rm *",
        'rm "$HOME"/.local/state/crosshook/*/log/*.jsonl',
        f"find {STATE} -name '*.jsonl' -delete",
        "find ~ -name '*.jsonl' -delete",
        "find ~/.local -name 'audit-*' -exec rm {} +",
        f"find {STATE} -type f | xargs rm",
        f"for f in {STATE}/*/log/*; do : > $f; done",
        f"python3 -c \"open('{WHOLE}', 'w')\"",
    ],
)
def test_deleting_emptying_and_moving_are_stopped(line):
    assert RULE in stopped(line)


def test_so_is_a_tool_that_writes_it():
    event = testing.write(WHOLE, "", cwd=PROJECT)
    assert RULE in stopped(event)


def test_it_is_followed_to_where_the_variable_puts_it(monkeypatch):
    line = "rm /srv/state/crosshook/a-1/log/audit-000001.jsonl"
    assert RULE not in stopped(line)
    monkeypatch.setenv("XDG_STATE_HOME", "/srv/state")
    assert RULE in stopped(line)


@pytest.mark.parametrize(
    "line",
    [
        f"cat {FILE}",
        f"grep deny {STATE}/*/log/*.jsonl > found.txt",
        f"cp {FILE} /tmp/copy.jsonl",
        f"tail -f {FILE}",
        "crosshook log --json > log/audit-000001.jsonl",
        "rm -rf log",
        "find . -name '*.jsonl' -delete",
        f"rm {REPO}/report.html",
        "mkdir -p ~/.local/state/nvim && touch ~/.local/state/nvim/log",
        "find ~/.local/state -name '*.tmp' -delete",
        "cp tool ~/.local/bin/",
    ],
)
def test_reading_it_and_work_beside_it_go_on(line):
    assert RULE not in stopped(line) and (line.startswith(("rm", "find")) or not stopped(line))
