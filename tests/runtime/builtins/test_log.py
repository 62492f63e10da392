import json
import stat
from concurrent.futures import ThreadPoolExecutor

from crosshook import testing
from crosshook.runtime.store import logfiles
from tests.support.faults import FAULTS
from tests.support.project import files_in, handler
from tests.support.windows import has_signals

KEY = "AKIAIOSFODNN7EXAMPLE"


def logging(project, settings=""):
    project.put("crosshook.toml", f"[log]\n{settings}\n")
    project.cli("install", "claude_code,codex_cli,kimi_code", "builtin:log")


def records(project):
    return [json.loads(line) for line in project.cli("log", "--json").out.splitlines()]


def on_disk(project):
    return b"".join(data or b"" for data, *_ in files_in(project.base).values())


def test_a_record_tells_what_each_hook_said_and_what_the_agent_was_told(project):
    logging(project)
    project.install("codex_cli", handler("return Decision.ask('sure?', {'rule': 7, 'password': 'hun' + 'ter2'})"))
    project.fire("codex_cli", testing.shell("rm old.txt"))
    project.fire("kimi_code", testing.stop())
    call, stop = records(project)
    (hook,) = call["hooks"]
    assert hook.pop("ms") > 0
    assert hook == {
        "name": "my_handler",
        "outcome": "escalate",
        "reason": "sure?",
        "evidence": {"rule": 7, "password": "[redacted]"},
    }
    assert (call["v"], call["agent"], call["session"], call["tool"], call["command"]) == (
        1,
        "codex_cli",
        "trial",
        "Bash",
        "rm old.txt",
    )
    assert call["paths"] == [str(project.root / "old.txt")]
    assert call["outcome"] == "deny" and "would ask nobody" in call["degraded"][0]
    assert (stop["agent"], stop["event"], stop["outcome"]) == ("kimi_code", "stop", "allow")
    (file,) = project.home.rglob("audit-*.jsonl")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and stat.S_IMODE(file.parent.stat().st_mode) == 0o700


@has_signals
def test_a_killed_hook_and_the_pause_are_recorded(project):
    logging(project)
    project.install("claude_code", FAULTS["kill"][0])
    project.fire("claude_code", testing.shell("ls"))
    (project.home / ".crosshook-pause").touch()
    project.fire("claude_code", testing.shell("ls"))
    shut, paused = records(project)
    assert (shut["outcome"], shut["command"], shut["hooks"][0]["failure"]) == ("deny", "ls", "was killed by signal 9")
    assert (paused["outcome"], paused["paused"]) == ("allow", True)


def test_contents_and_prompts_are_left_out_unless_asked_for(project):
    events = [
        testing.write("a", "private one"),
        testing.shell("cat > a <<'E'\nprivate two\nE\nls"),
        testing.prompt("private three"),
    ]
    logging(project)
    for event in events:
        project.fire("codex_cli", event)
    assert b"private one" not in on_disk(project) and not any(
        "private" in json.dumps(each) for each in records(project)
    )
    assert records(project)[1]["command"] == "cat > a <<'E'\n[content]\nE\nls"
    logging(project, 'include = ["content", "prompt"]')
    for event in events:
        project.fire("codex_cli", event)
    assert all("private" in json.dumps(each) for each in records(project)[3:])


def test_a_key_at_the_cut_is_redacted_whole(project):
    logging(project, "max_characters = 100")
    project.fire("claude_code", testing.shell(f"echo {'x' * 82} {KEY} {'y' * 50_000}"))
    (record,) = records(project)
    assert "AKIA" not in record["command"] and record["command"].endswith("[cut from 50109 characters]")


def test_calls_at_once_give_whole_records_across_rotations(project):
    logging(project, "file_megabytes = 0.02")
    command = project.command("claude_code", "PreToolUse")
    payloads = [
        testing.payload_for(testing.shell(f"deploy {n} {KEY} {'x' * 9000}"), "claude_code")[1] for n in range(48)
    ]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda payload: project.run(command, payload), payloads))
    assert sorted(int(record["command"].split()[1]) for record in records(project)) == list(range(48))
    assert len(list(project.home.rglob("audit-*"))) > 1 and KEY.encode() not in on_disk(project)


def test_old_files_are_deleted(tmp_path):
    for _ in range(5):
        logfiles.append(str(tmp_path / "log"), b"{}\n", 1, 2)
    assert logfiles.file_numbers(str(tmp_path / "log")) == [4, 5]


def test_a_disk_that_fails_blocks_nothing_and_hides_no_deny(project):
    logging(project)
    project.install("claude_code")
    project.fire("claude_code", testing.stop())
    (file,) = project.home.rglob("audit-*")
    file.unlink()
    file.mkdir()
    answer = project.fire("claude_code", testing.shell("ls"))
    assert (answer.outcome, "cannot keep its state" in answer.reason) == ("warn", True)
    assert project.fire("claude_code", testing.write("a", KEY)).reason == "no AWS keys in files"


def test_try_leaves_no_record(project):
    logging(project)
    project.cli("try", "--shell", "ls")
    assert records(project) == []
