"""A session in the report, from calls that really ran."""

import html
import re
import shlex

import pytest

from tests.support.audit import store
from tests.support.undo import Desk

FIRST, SECOND = "q8Zr4Lm2Xv9Tb7Kw3Np6", "h5Gd1Wc8Ys3Jf6Ue9Ra2"


@pytest.fixture
def desk(project):
    return Desk(project)


def page(project, *flags):
    return project.cli("report", "--out", "-", *flags).out


def told(project, *flags):
    """The text of each row of the stories."""
    rows = re.findall(r"<li\b.*?(?=<li\b|</ol>)", page(project, *flags), re.S)
    return [" ".join(html.unescape(re.sub(r"<[^>]+>", " ", row)).split()) for row in rows]


def test_each_change_stands_under_its_call_with_its_diff_and_a_command_that_takes_it_back(desk):
    for line in ("echo two >> src/app.py", "ls", "echo two >> src/app.py", "echo '<b>' > new.txt"):
        desk.call(line)
    first, listing, second, made = told(desk)
    assert "one +two To take it back: crosshook undo 1" in first and "one two +two" in second
    assert "Step" not in listing and "+<b>" in made
    assert "On <code>main</code>" in page(desk) and "holds source text" in page(desk)
    desk.cli(*shlex.split(re.search(r"crosshook (undo \d+)", made)[1]))
    assert not (desk.root / "new.txt").exists() and "taken back" in told(desk)[3]


def test_so_does_that_of_a_patch(project):
    desk = Desk(project, agents="codex_cli")
    patch = "*** Begin Patch\n*** Add File: new.txt\n+proprietary\n*** End Patch"
    call = {"agent": "codex_cli", "tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "1"}
    desk.send("PreToolUse", **call)
    desk.put("new.txt", "proprietary\n")
    desk.send("PostToolUse", **call, tool_response="")
    (row,) = told(desk)
    assert "apply_patch new.txt Step 1" in row and "proprietary" not in page(desk, "--no-diffs")


def test_and_under_the_right_one_of_two_alike_when_the_firsts_end_was_never_heard(desk):
    desk.begin("touch a")
    desk.call("touch a")
    assert ["Step 1" in row for row in told(desk)] == [False, True]


def test_no_diffs_leaves_the_source_out_and_the_changes_in(desk):
    desk.script("echo proprietary >> src/app.py")
    assert "proprietary" in page(desk)
    plain = page(desk, "--no-diffs")
    assert "proprietary" not in plain and "holds source text" not in plain and "crosshook undo 1" in plain


def test_no_secret_is_on_the_page_not_even_one_that_was_replaced_or_not_yet_known(desk):
    key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    desk.call(f"echo {FIRST} > notes.txt")
    desk.script(f"echo API_TOKEN={FIRST} > .env; echo plain-setting >> .env")
    desk.script(f"printf -- '-----BEGIN PRIVATE KEY-----\\n{key}\\n-----END PRIVATE KEY-----\\n' > server.pem")
    desk.script(f"echo API_TOKEN={SECOND} > .env; cp .env copy.txt; echo 'a = \"{SECOND}\"' >> src/app.py")
    desk.script("echo 'stripe: chosen-by-someone' > secrets.yaml; sed -n 2p server.pem > line.txt")
    desk.script("rm server.pem secrets.yaml")
    whole = page(desk)
    assert [each for each in (FIRST, SECOND, key, "plain-setting", "chosen-by") if each in whole] == []
    assert "+a = " in whole and "a secret file, so no diff" in whole


def test_what_came_of_an_ask_and_only_what_ran_counts_as_changed(desk):
    for name in ("kept", "lost"):
        desk.put(f"drafts/{name}.md", "mine\n")
    desk.send("UserPromptSubmit", prompt="tidy up")
    assert desk.begin("rm drafts/kept.md")[1].outcome == "escalate"
    call, _ = desk.begin("rm drafts/lost.md")
    desk.sh("rm drafts/lost.md")
    desk.end(call)
    desk.send("Stop")
    _, refused, allowed = told(desk)
    assert refused.endswith("asked not run") and "It was allowed" in allowed and "-mine" in allowed
    touched = page(desk).partition('id="files"')[2].partition("</section>")[0]
    assert "lost.md" in touched and "kept.md" not in touched


def test_a_step_that_no_call_accounts_for_has_a_row_of_its_own(desk):
    desk.configure('[[rule]]\nwrite = "src/**"\non_change = "revert"\n')
    desk.put("gen.sh", "echo two >> src/app.py")
    desk.call("sh gen.sh")
    made, reverted = told(desk)
    assert "sh gen.sh" in made and "taken back" in made and "Step 2: src/app.py" in reverted


def test_a_report_leaves_a_running_call_open(desk):
    call, _ = desk.begin("touch a")
    page(desk)
    desk.sh("touch a")
    desk.end(call)
    assert [step["certain"] for step in desk.steps()] == [True]


def test_a_stop_says_that_a_grant_then_let_it_through(project):
    call = {"session": "s", "tool": "Bash", "command": "deploy"}
    store(project, {**call, "outcome": "deny"}, {**call, "grant": "0123abcd"}, {**call, "event": "post_tool"})
    assert "A person allowed it afterwards" in told(project)[0]


def test_a_thousand_calls_are_all_told(project):
    ends = ("pre_tool", "post_tool")
    store_all = [{"session": "s", "tool": "t", "call": str(n), "event": event} for n in range(1000) for event in ends]
    store(project, *store_all, file_bytes=1e9)
    assert len(told(project)) == 1000 and "These are its latest" not in page(project)


def test_a_damaged_store_costs_the_changes_and_says_so(desk):
    desk.call("touch a")
    (desk.store / "steps.db").write_bytes(b"no database" * 100)
    assert "store cannot be read" in page(desk) and "Changed 1 file: a" in told(desk)[0]


def test_the_page_is_never_written_over_the_log(project):
    store(project, {})
    (file,) = project.home.rglob("audit-*")
    assert "audit log's folder" in project.cli("report", "--out", file, code=2).err and b'"v"' in file.read_bytes()
