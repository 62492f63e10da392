"""What a command writes into a secret file stays out of the log. The commands are only parsed."""

import json
import sys

import pytest

from crosshook import Decision, testing
from crosshook.runtime.builtins.log import audit_record
from crosshook.runtime.engine.trace import Trace
from crosshook.runtime.secrets import files

NEW = "plumtree"  # no format and no label gives it away
WRITING = r"""
sed -i 's/old/§/' .env
sed -i.bak -e 's|^A=.*|A=§|' -e s/x/y/ api/.env.local
sed -i '' "s/old/"'§'/ .env
sed --in-place --expression=s/old/§/ .env
sed -i '$a A=§' .env
sed s/old/§/ .env > tmp && mv tmp .env
sed -i -E 's#(A=).*#\1§#' .env && grep -c § .env
echo A=§ >> .env
echo -§ > server.key
printf 'A=%s\n' § >> .env
{ echo A=§; echo B=2; } > .env
echo A=§ | sudo tee -a /srv/app/.env
tee -a .env <<< A=§
echo A=§ > tmp; cat tmp >> .env
V=§; sed -i "s/old/x${V}x/" .env
export V='a §'; echo "A=$V" >> .env
echo "A=$(echo § | base64)" >> .env
perl -pi -e 's/old/§/' .env
awk '{sub(/old/, "§")} 1' .env | sponge .env
sd old § .env
yq -i '.db = "§"' secrets.yaml
sh -c "echo 'A=§' >> .env"
ssh host 'echo A=§ >> .env'
python3 -c "open('.env', 'a').write('A=§')"
python3 - <<E⏎open('.env', 'a').write('A=§')⏎E
echo 'machine h login me § x' >> ~/.netrc
"""


def logged(line, event="pre_tool", shell="bash", **table):
    call = testing.shell(line, event=event, shell=shell, cwd="/home/dev/project")
    return audit_record(Trace(call, [], Decision.deny(f"not this: {line}")), table, 0)


@pytest.mark.parametrize("line", WRITING.strip().splitlines())
def test_the_text_is_in_no_field_at_the_start_or_the_end(line):
    line = line.replace("§", NEW).replace("⏎", "\n")
    for record in (logged(line), logged(line, "post_tool"), logged(line, include=["content"])):
        assert NEW not in json.dumps(record) and record["command"][:2] == line[:2]


def test_no_kind_of_secret_file_is_missed():
    others = ".dev.vars prod.env .envrc .npmrc a.tfvars a.key a.ppk a.p12 a.pfx a.pem id_rsa .ssh/work secrets"
    more = "ssh_host_rsa_key service-account.json firebase-adminsdk.json credentials.toml .env.bak"
    for name in (*files.SECRET_ANYWHERE, *others.split(), *more.split()):
        assert logged(f"echo {NEW} >> {name}")["command"] == f"echo [content] >> {name}"


def test_a_usual_write_loads_nothing_for_this(monkeypatch):
    monkeypatch.setitem(sys.modules, "crosshook.runtime.effects.written_secrets", None)
    for line in ("cat .env", "echo a > src/out.txt", "sed -i s/a/b/ src/main.py"):
        assert logged(line)["command"] == line


def test_nor_from_powershell():
    assert NEW not in json.dumps(logged(f"Add-Content .env 'A={NEW}'", shell="powershell"))


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("sed -i 's/old/new/' .env && ./deploy prod", "sed -i [content] .env && ./deploy prod"),
        ("echo MODE=test >> .env; npm test; echo ok > a", "echo [content] >> .env; npm test; echo ok > a"),
        ('echo "A=$(./make-key now)" >> .env', "echo [content]$(./make-key now) >> .env"),
        ("cat > .env <<E\nA=b\nE", "cat > .env <<E\n[content]\nE"),
        ("echo APP=project >> .env", "echo [content] >> .env"),
        ("sed -i s/old/new/ .env.example", None),
        ("echo .env >> .gitignore", None),
        ("sed -n s/old/new/p .env > out", None),
        ("cp .env.example .env && echo copied", None),
        ("vault kv get -field=all apps/api > .env", None),
    ],
)
def test_the_rest_still_tells_what_was_done(line, kept):
    record = logged(line)
    assert record["command"] == (kept or line)
    assert all(path.startswith("/home/dev/project/") for path in record["paths"])


def test_a_file_that_the_guard_lists_counts_before_it_exists(project):
    project.put("crosshook.toml", '[guard]\nsecret_paths = ["conf/live.ini"]\n')
    for hook in ("builtin:guard", "builtin:log"):
        project.cli("install", "claude_code", hook)
    project.fire("claude_code", testing.shell(f"echo a={NEW} > conf/live.ini"))
    (file,) = project.home.rglob("audit-*.jsonl")
    assert json.loads(file.read_text())["command"] == "echo [content] > conf/live.ini"


def test_a_real_call_leaves_neither_value_in_the_stored_log(project):
    project.put(".env", "DB_PASSWORD=tr0ub4dor77\n")
    for hook in ("builtin:undo", "builtin:log"):
        project.cli("install", "claude_code", hook)
    line = f"sed -i 's/tr0ub4dor77/{NEW}/' .env"
    project.fire("claude_code", testing.shell(line))
    project.put(".env", f"DB_PASSWORD={NEW}\n")
    project.fire("claude_code", testing.shell(line, event="post_tool"))
    (file,) = project.home.rglob("audit-*.jsonl")
    assert [json.loads(each)["command"] for each in file.read_text().splitlines()] == ["sed -i [content] .env"] * 2
