"""The guard's rules about real secrets. What a command shows is told by running it, on made-up values."""

import pytest

from crosshook import testing
from tests.support.undo import Desk

KEY, TOKEN = "Kq7Vd92mXw41LpZ8Tz1K", "Hn4Rw8Tz1Kc6Yb3Pq9Vd"
LOOKS = r"""
grep -rn DB_PASSWORD .
grep -rn DB_PASSWORD src
grep -rni db_password
grep -rn db_password .
grep -rl DB_PASSWORD .
grep -rn PORT .
grep -rn -A1 PORT .
grep -r 'PORT\|PASSWORD' .
grep -r 'PORT|PASSWORD' .
grep -rE 'PORT|PASS[[:upper:]]+' .
grep -rF 'DB.PASSWORD' .
grep -rw PASSWORD .
grep -rho 'DB_[A-Z]*' .
grep -rho 'DB_.*' .
grep -rv PORT --exclude-dir=.git --exclude-dir=.crosshook .
grep -rn DB_PASSWORD --include='*.py' .
grep -rn DB_PASSWORD --exclude='.env*' .
grep -rn DB_PASSWORD *
grep -rn DB_PASSWORD . | grep -v .env
grep -rn DB_PASSWORD . | sort | head
grep -rn DB_PASSWORD . | wc -l
cd src && grep -rn DB_PASSWORD ..
git grep DB_PASSWORD
git grep --no-index DB_PASSWORD
git grep --untracked pasted
grep -rn pasted conf
grep pasted conf/notes.txt
grep first conf/notes.txt
cat conf/notes.txt
sed 2d conf/notes.txt
cat src/app.py
grep -rn -B1 LAST .
find . -type f -exec grep -H DB_PASSWORD {} +
find . -name '*.py' | xargs grep DB_PASSWORD
find . -name '*.yaml' | xargs cat
ls -a | grep env | xargs cat
git ls-files | xargs grep DB_PASSWORD
awk 1 secrets.yaml
cut -d= -f1 secrets.yaml
cat conf/*
cut -d= -f1 .env
cut -d= -f1 .env.local
sed 's/=.*/=x/' .env.local
grep -o '^[A-Z0-9_]*=' .env.local
git diff
git diff --stat
git diff --stat -p
git show
git show HEAD~1
git show --stat HEAD~1
git show HEAD~2:src/old.py
git cat-file -p HEAD~2:src/old.py
git log
git log -p
git log -p -1
git log -p -n 1
git log -p -- src/lib.py
git log --patch -- src/old.py
git blame src/lib.py
git blame src/app.py
grep -rn connecting .
grep -rn connecting src
grep -rl connecting data
git diff -- ':!src/lib.py'
env
printenv
export -p
env | grep SERVICE
env | grep PATH
env | cut -d= -f1
env | sed 's/=.*/=x/'
env FOO=1 true
printenv SERVICE_TOKEN
printenv HOME
echo "$SERVICE_TOKEN"
echo "${SERVICE_TOKEN:-unset}"
echo "${SERVICE_TOKEN:+set} ${#SERVICE_TOKEN} ${SERVICE_TOKEN:0:4}"
echo "$SERVICE_TOKEN" | head -c 6
[ -n "$SERVICE_TOKEN" ] && echo set
set -e; echo $HOME
""".strip().splitlines()


@pytest.fixture
def desk(project):
    desk = Desk(project, agents="claude_code,droid")
    desk.put(".env", f"PORT=80\nDB_PASSWORD={KEY}\nLAST=1\n")
    project.env["SERVICE_TOKEN"] = TOKEN
    return desk


def verdict(desk, event, agent="droid"):
    answer = desk.project.fire(agent, testing.shell(event) if isinstance(event, str) else event)
    assert KEY not in answer.out and TOKEN not in answer.out
    return answer.outcome


def test_where_nothing_hides_output_just_those_that_would_show_a_secret_are_stopped(desk):
    desk.put("conf/notes.txt", f"first\npasted {KEY}\n")
    desk.put("secrets.yaml", f"stripe: {KEY}\n")
    desk.put(".env.local", f'PRIVATE_KEY="-----BEGIN PRIVATE KEY-----\n{KEY * 2}\n-----END PRIVATE KEY-----"\n')
    desk.put("data/run.log", f"connecting with {KEY}\n")
    desk.sh(f"echo {KEY} > src/old.py; git add src; git commit -qm old; git rm -q src/old.py; git commit -qm gone")
    desk.sh(f"echo one > src/lib.py; git add src; git commit -qm lib; echo {KEY} >> src/lib.py")
    shows = {line: any(map(desk.sh(line, check=False).__contains__, (KEY, TOKEN))) for line in LOOKS}
    assert {line: verdict(desk, line) != "allow" for line in LOOKS} == shows
    assert 20 < sum(shows.values()) < len(LOOKS) - 20


def test_a_variable_that_an_earlier_call_may_have_loaded_is_not_printed(desk):
    lines = ("echo $DB_PASSWORD", "printenv DB_PASSWORD", "echo $PORT", '[ -n "$DB_PASSWORD" ] && echo set')
    assert [verdict(desk, line) for line in lines] == ["deny", "deny", "allow", "allow"]


def test_they_pass_where_output_is_redacted_and_only_while_it_is(desk):
    lines = ("grep -rn DB_PASSWORD .", "env")
    assert [verdict(desk, line, "claude_code") for line in lines] == ["allow"] * 2
    desk.cli("uninstall", "claude_code", "--name", "redact")
    assert [verdict(desk, line, "claude_code") for line in lines] == ["deny"] * 2


def test_ripgrep_and_an_agents_own_search_pass_over_what_git_ignores(desk):
    def tool(**arguments):
        call = {"tool_name": "Grep", "tool_input": {"pattern": "DB_PASSWORD", "output_mode": "content", **arguments}}
        return desk.send("PreToolUse", agent="droid", **call).outcome

    lines = ("rg DB_PASSWORD", "rg --hidden DB_PASSWORD", "rg -uu DB_PASSWORD")
    assert [tool(), *(verdict(desk, line) for line in lines)] == ["allow", "allow", "allow", "deny"]
    desk.put(".gitignore", "")
    assert [tool(), *(verdict(desk, line) for line in lines)] == ["deny", "allow", "deny", "deny"]
    assert tool(glob_pattern="*.py") == tool(output_mode="file_paths") == tool(path=f"{desk.root}/src") == "allow"


def test_staging_asks_just_when_git_would_take_a_secret(desk):
    def asks(*lines):
        return [verdict(desk, line, "claude_code") == "escalate" for line in lines]

    assert asks("git add -A", "git add .", "git commit -am x", "echo A=1 > .env.local; git add -A") == [0, 0, 0, 1]
    desk.put(".gitignore", "")
    assert asks("git add -A", "cd src && git add --all", "git add .env", "git -C src add ..") == [1] * 4
    assert asks("git add src", "git add -u", "git add -n .", "git commit -am x", "git add . ':!.env'") == [0] * 5
    assert asks("echo .env >> .gitignore && git add -A") == [0]
    desk.put(".gitignore", ".env\n")
    desk.put("src/app.py", f"key = '{KEY}'\n")
    assert asks("git commit -am x", "git add src", "git add .gitignore") == [1, 1, 0]
    desk.sh("git commit -qam x; echo more >> src/app.py")
    assert asks("git add -A") == [0]
    desk.sh("rm -rf .git .gitignore")
    assert asks("git init && git add .") == [1]


def test_serving_asks_when_others_could_fetch_a_secret_file(desk):
    asked = ["python3 -m http.server 8000", "npx serve", "php -S 0.0.0.0:80", "cd src; python -m http.server -d .."]
    passed = ["python3 -m http.server -b 127.0.0.1", "npx serve src", "php -S localhost:80", "python3 -m pytest"]
    assert [line for line in asked + passed if verdict(desk, line, "claude_code") == "escalate"] == asked


def test_writing_a_real_value_asks_when_git_would_take_the_file(desk):
    def write(name, text):
        return verdict(desk, testing.write(str(desk.root / name), text), "claude_code")

    assert write("README.md", f"use {KEY}") == write("docs/a.md", TOKEN) == "escalate"
    assert write("data/local.json", KEY) == write("README.md", "use $DB_PASSWORD on port 80") == "allow"
    lines = [f"echo {KEY} >> README.md", 'echo "$SERVICE_TOKEN" > a.txt', "echo '$SERVICE_TOKEN' > a.txt"]
    assert [verdict(desk, line, "claude_code") for line in lines] == ["escalate", "escalate", "allow"]
    lines = ["cp .env .env.example && git add -A", "mv .env a.txt", "cp .env data/", "cp src/app.py b.py"]
    assert [verdict(desk, line, "claude_code") for line in lines] == ["escalate", "escalate", "allow", "allow"]


def test_a_default_is_public_once_it_is_committed_and_a_fresh_template_hides_nothing_less(desk):
    def shown(text):
        answer = desk.project.fire("claude_code", testing.shell("x", event="post_tool", output=text))
        return answer.decision.output or text

    desk.put(".env", "A_PASSWORD=myapp_development\nB_PASSWORD=hunter2-Blue99\n")
    desk.sh("cp .env .env.example")
    assert shown("myapp_development hunter2-Blue99") == "[redacted] [redacted]"
    desk.sh("cp .env notes.txt; git add notes.txt; git commit -qm x")
    assert shown("myapp_development hunter2-Blue99") == "myapp_development [redacted]"
    desk.sh("git add .env.example; git commit -qm x")
    assert shown("myapp_development hunter2-Blue99") == "myapp_development hunter2-Blue99"


def test_a_real_value_is_in_nothing_that_we_write(desk):
    desk.call(f"touch a; true {KEY} {TOKEN}")
    assert desk.begin(f"git push --force origin main # {KEY}")[1].outcome == "deny"
    state = [path for path in desk.store.parent.rglob("*") if path.is_file() and desk.store not in path.parents]
    written = "".join(path.read_text() for path in state) + desk.cli("changes").out
    assert written.count("touch a; true [redacted] [redacted]") == 3 and KEY not in written and TOKEN not in written
