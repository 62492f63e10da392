import json
import shutil

import pytest

from crosshook import bundles
from tests.support.bundles import HOOK, PART_FILES, PARTS
from tests.support.project import files_in

ONE = ("--agents", "claude_code")


def test_the_quick_start_has_no_finding_and_names_every_agent(author):
    said = author.cli("bundle", "--out", "dist", "--dry-run").out
    assert "claude plugin install team-policy@team-policy" in said and "aider, crush: it has no plugin format" in said
    assert not (author.root / "dist").exists()


@pytest.mark.parametrize("agent_id", ["aider", "junie"])
def test_a_named_agent_that_would_enforce_nothing_is_a_finding_and_gets_no_plugin(author, agent_id):
    report = json.loads(author.cli("bundle", "--out", "dist", "--agents", agent_id, "--json", code=1).out)
    assert [each["agent"] for each in report["omissions"]] == [agent_id]
    assert not (author.root / "dist" / agent_id).exists()


def test_what_a_format_cannot_carry_is_listed(author):
    for name, text in PART_FILES.items():
        author.put(name, text)
    author.put("crosshook.toml", HOOK + PARTS + '[instructions]\ntext = "x"\n[permissions]\nrules = ["allow:shell:ls"]')
    lacks = [each.part for each in bundles.build(author.root, "goose").omissions]
    assert lacks == ["rule allow:shell:ls", "instructions", 'command "review"', 'subagent "auditor"']
    files = bundles.build(author.root, "gemini_cli").plugins[0].files
    assert b"Review {{args}} closely." in files["commands/review.toml"].data and files["GEMINI.md"].data == b"x\n"
    server = json.loads(files["gemini-extension.json"].data)["mcpServers"]["tickets"]
    assert server["args"] == ["${extensionPath}/policy/server.py", "${ECHO_LOG}"] and "policy/server.py" in files


def test_a_build_is_the_same_from_any_folder(author):
    author.put("crosshook.toml", HOOK + '[bundle]\nname = "gate"\n')
    shutil.copytree(author.root, author.base / "elsewhere")
    assert bundles.build(author.root).files == bundles.build(author.base / "elsewhere").files


def test_a_rebuild_removes_our_stale_files_and_nobody_elses(author):
    author.put("extra.txt", "x")
    author.put("crosshook.toml", HOOK + '[bundle]\nfiles = ["."]\n')
    theirs = author.put("dist/claude_code/notes.txt", "mine")
    author.cli("bundle", "--out", "dist", *ONE)
    assert (author.root / "dist/claude_code/policy/extra.txt").exists()
    author.put("crosshook.toml", HOOK)
    author.cli("bundle", "--out", "dist", *ONE)
    assert not (author.root / "dist/claude_code/policy/extra.txt").exists() and theirs.read_text() == "mine"
    assert "0 files changed" in author.cli("bundle", "--out", "dist", *ONE).out


def test_a_file_of_theirs_in_the_way_is_kept(author):
    author.put("dist/team-policy.py", "mine")
    before = files_in(author.root)
    assert "in the way" in author.cli("bundle", "--out", "dist", *ONE, code=2).err and files_in(author.root) == before


def test_secrets_are_never_swept_in(author):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "A" * 64
    for name, text in {".env": "A=1", "prod.env": "A=1", "id_rsa": "x", "notes.txt": key, "rules.txt": "x"}.items():
        author.put(f"data/{name}", text)
    (author.root / "data/settings.txt").symlink_to(".env")
    author.put("crosshook.toml", HOOK + '[bundle]\nfiles = ["data"]\n')
    bundle = bundles.build(author.root, "claude_code")
    assert [name for name in bundle.files if "/data/" in name] == ["claude_code/policy/data/rules.txt"]
    assert len(bundle.notes) == 5


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[[hook]]\ncommand = "python3 gone.py"', "gone.py does not exist"),
        ('[[hook]]\ncommand = "bash hooks/gone"', "hooks/gone does not exist"),
        ('[[hook]]\ncommand = "env A=1 python3 -u -c pass"', "user's project"),
        ('[[hook]]\ncommand = "python3 -m gone"', "not in the project"),
        ('[[hook]]\ncommand = "python3 ../outside.py"', "outside the project"),
        ('[[hook]]\ncommand = "python3 ~/gate.py"', "outside the project"),
        ('[[hook]]\ncommand = "python3 link.py"', "outside the project"),
        ('[[hook]]\ncommand = "python3 my_handler.py .env"', "looks like a secret"),
        ("[[hook]]\ncommand = \"sh -c 'python3 my_handler.py'\"", "inside other text"),
        ('[[hook]]\ncommand = "cd hooks && python3 gate.py"', "user's project"),
        (HOOK + '[bundle]\nname = "My Gate"', "cannot name a plugin"),
        (HOOK + '[bundle]\nname = "claude-gate"', "reserved"),
        (HOOK + '[bundle]\nversion = "one"', "not a version"),
        (HOOK + '[bundle]\nfiles = ["../*.py"]', "outside the project"),
        (HOOK + '[bundle]\nfiles = [".env"]', "looks like a secret"),
        (HOOK + '[bundle]\nfiles = ["*.rego"]', "matches no file"),
        ("version = 1", "nothing to bundle"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(author, config, said):
    (author.root / "link.py").symlink_to(author.put("../outside.py", ""))
    author.put(".env", "A=1")
    author.put("crosshook.toml", config)
    assert said in author.cli("bundle", "--out", "dist", code=2).err
    assert not (author.root / "dist").exists()
