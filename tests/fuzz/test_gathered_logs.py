"""No field of a gathered record, whatever it holds, stops `log` or `report`."""

import json
import random

import pytest

from crosshook.runtime.store.git_facts import origin_of

ODD = [
    None,
    True,
    -1,
    0,
    1.5,
    10**30,
    "",
    "x",
    "9" * 5000,
    "\ud800\x1b",
    [],
    [None],
    ["x"],
    [{}],
    {},
    {"x": {}},
    {"x": 1},
]
HOOK = {"name": "h", "outcome": "deny", "would": "deny", "reason": "r", "evidence": {"rules": ["r"]}, "ms": 1}
PACK = {"rev": "v1", "commit": "abc", "mode": "observe"}
RECORD = {
    **dict.fromkeys("agent session tool command reason kind call url cwd prompt scope grant paused".split(), "x"),  # noqa: SIM905
    **dict.fromkeys(("user", "host", "repo", "branch", "release", "agent_version", "from"), "x"),
    **{key: ["x"] for key in ("paths", "changed_paths", "degraded")},
    "time": "2026-01-02T03:04:05.000Z",
    "outcome": "deny",
    "would": "deny",
    "exit_code": 1,
    "changed": 1,
}


def mangled(chance, sound):
    changed = {**sound, chance.choice([*sound, "failure"]): chance.choice(ODD)} if chance.random() < 0.5 else sound
    return {key: value for key, value in changed.items() if chance.random() < 0.9}


@pytest.mark.parametrize("seed", range(4))
def test_odd_fields(project, seed):
    chance, lines = random.Random(seed), []
    for number in range(1500):
        event = chance.choice(["pre_tool", "post_tool", "tool_failure", "prompt_submit", "stop", "grant"])
        inner = {"hooks": [mangled(chance, HOOK)], "packs": {"p": mangled(chance, PACK)}, "event": event}
        own = {"session": str(number % 5), "scope": chance.choice(["user", "project"])}
        lines.append(json.dumps({"v": 1, **mangled(chance, {**RECORD, **inner, **own})}))
    project.put("a.jsonl", "\n".join(lines))
    for flags in (["--limit", "0"], ["--csv"], ["--json", "--rule", "r", "--hook", "h", "--would", "deny"]):
        assert project.cli("log", "--from", "a.jsonl", *flags).out
    found = json.loads(project.cli("report", "--from", "a.jsonl", "--json").out)
    assert found["calls"] and found["torn"]


def test_no_git_config_stops_a_hook_or_gives_its_password_away(project):
    chance, sound = (
        random.Random(0),
        b'[core]\n\tbare = false\n[remote "origin"]\n\turl = https://me:hunter2@example.com/a\n',
    )
    for _ in range(500):
        at = chance.randrange(sound.index(b"https"))
        project.put(
            ".git/config", sound[:at] + chance.randbytes(chance.randrange(3)) + sound[at + chance.randrange(2) :]
        )
        assert "hunter2" not in (origin_of(str(project.root)) or "")
