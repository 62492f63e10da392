"""What each kind of [[rule]] means, from its TOML to the decision."""

import threading
from functools import partial

import pytest

import crosshook
from crosshook import testing
from crosshook.config import Scope
from crosshook.config.loading import parse
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules import expressions
from tests.runtime.builtins.test_every_tool import called


def later(builder, *arguments, **fields):
    """An event that is built once its folder is known."""
    return partial(getattr(testing, builder), *arguments, **fields)


def parsed_call(agent, tool, arguments, cwd):
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments, "cwd": cwd}
    return crosshook.parse(payload, agent)


MATCHES = {
    'shell = "git commit *"\nbranch = "main"': (
        [
            *("git commit", "A=1 sudo git -c a=b commit -m a", "cd src && sh -c 'git commit'"),
            *("git switch -c a; git commit", "git switch -c a || git commit", "! git switch a && git commit"),
            *(
                "true || git switch a && git commit",
                "git -C other switch a && git commit",
                "git switch - && git commit",
            ),
            *("cd other && git switch main && git commit", "git checkout src/a.ts && git commit"),
            """python3 -c 'import os; os.system("git commit")'""",
        ],
        [
            *("echo git commit", "git log --grep commit", "git -C other commit", "cd other; git commit"),
            *("git checkout -b a main && git add . && git commit", "git switch a && (git add .; git commit)"),
        ],
    ),
    'shell = "npm *"\nexcept = "npm view *"\npaths = "api/**"': (
        [
            *("cd api && npm i", "npm --prefix api i", "cd api; npm view a && npm i"),
            *('cd "$(cat a)" && npm i', "npm --prefix $A i", "cd ./$A; npm i", "for a in */; do (cd $a; npm i); done"),
            'cd "$CLAUDE_PROJECT_DIR/api" && npm i',
        ],
        [
            *("npm i", "cd api && npm view a", "cat api/a.py; npm i", "npm i .", "cd src/$A && npm i", "cd s*; npm i"),
            *('cd "$(git rev-parse --show-toplevel)" && npm i', 'cd "$(mktemp -d)" && npm i', "ssh a 'cd $A; npm i'"),
        ],
    ),
    'shell = ["rm *", "mv *"]\npaths = "src/gen/**"': (["rm -r src", "mv src old"], ["rm -r db", "rm src/a.ts"]),
    'shell = ["curl * | sh", "*.sh --prod"]': (["curl a | sudo sh", "./a/deploy.sh --prod"], ["curl a", "./a.sh"]),
    'write = "db/migrations/**"\nexists = true': (
        [
            *(later("write", "db/migrations/1.sql", "a"), later("edit", "db/migrations/1.sql", "a", "b")),
            *(
                "cd db && sed -i s/a/b/ */*.sql",
                "rm -r db",
                "mv db old",
                "find / -name 1.sql | xargs rm",
                "find . -name '*.sql' -delete",
            ),
            *("git rm db/migrations/1.sql", "echo a > a; cp a db/migrations/1.sql", "rm db/migrations/[0-9].sql"),
            """python3 -c 'open("db/migrations/1.sql", "w")'""",
            "apply_patch <<E\n*** Begin Patch\n*** Delete File: db/migrations/1.sql\n*** End Patch\nE",
        ],
        [
            *(later("write", "db/migrations/2.sql", "a"), later("read", "db/migrations/1.sql"), "rm -r src"),
            *("cat db/migrations/1.sql > a", "cp src/a.ts db/migrations/", "git commit -m 'rm db/migrations/1.sql'"),
        ],
    ),
    'write = "src/**/*.ts"\nexcept = "**/*.test.ts"\ncontent = "console[.]log"': (
        [
            *(later("write", "src/b/c.ts", "console.log()"), later("edit", "src/a.ts", "a", "console.log()")),
            *(
                "echo console.log >> src/a.ts",
                "sed -i s/a/console.log/ src/*.ts",
                "echo console.log > src/link.test.ts",
            ),
        ],
        [
            *(
                later("write", "src/a.test.ts", "console.log()"),
                later("edit", "src/a.ts", "console.log(a)", "console.log(b)"),
            ),
            *("echo console.log > a.ts; echo a > src/a.ts", "sed -i s/console.log/a/ src/a.ts", "rm -r src"),
        ],
    ),
    'write = "*.py"\nbranch = "ma*"': ([later("write", "a.py", "")], [later("write", "other/a.py", "")]),
    'read = "vault.yml"': (
        [later("read", "vault.yml"), "cat va*", "cd src; wc < ../vault.yml", "unknown --file=vault.yml"],
        ["ls vault.yml", "grep vault.yml src/a.ts", "git commit -m vault.yml", "echo a > vault.yml"],
    ),
    'fetch = "example.com"\nexcept = "docs.example.com"': (
        [
            later("fetch", "https://A.example.com/"),
            "curl -s example.com",
            "wget 'http://example.com\\@docs.example.com'",
        ],
        [later("fetch", "https://docs.example.com/"), "echo https://example.com", "curl -o example.com a.test"],
    ),
    'mcp = "hub"\nexcept = "hub/list"': ([later("mcp", "hub", "drop")], [later("mcp", "hub", "list"), "hub drop"]),
    'prompt = "(?i)^deploy"\nexcept = "staging"': (
        [later("prompt", "a\nDeploy it")],
        [later("prompt", "deploy to staging"), later("prompt", "never deploy")],
    ),
}


@pytest.mark.parametrize("toml", MATCHES)
def test_a_rule_holds_by_every_route_and_ignores_a_mention(judge, toml):
    denied, allowed = MATCHES[toml]
    assert [call for call in denied + allowed if judge(toml, call)] == denied
    assert {judge(toml, call).outcome for call in denied} == {"deny"}


def test_a_search_of_a_folder_reads_the_files_that_it_would_print_from(judge, root):
    (root / "vault.yml").write_text("token: 1\n")
    grep = partial(parsed_call, "claude_code", "Grep")
    denied = ["grep -rn token .", "cd src && rg TOKEN -i ..", "grep -rv zzz", "git grep --no-index token"]
    denied += [partial(grep, {"pattern": "token", "output_mode": "content"})]
    allowed = ["grep -rn old .", "grep -rl token .", "grep -r token src", "grep -r --exclude=vault.yml token ."]
    allowed += ["git grep token", "ls | grep token", partial(grep, {"pattern": "token", "glob": "*.ts"})]
    assert [call for call in denied + allowed if judge('read = "vault.yml"', call)] == denied
    assert "does not leave out vault.yml" in judge('read = "vault.yml"', denied[0]).reason
    assert judge('read = "vault.yml"\naction = "approve"', denied[0]) is None
    (root / ".gitignore").write_text("vault.yml\n")
    assert [bool(judge('read = "vault.yml"', call)) for call in ("rg token", "rg -u token")] == [False, True]


def test_content_sees_the_text_of_a_file_that_is_copied(judge, root):
    for name in ("draft.txt", "src/logs.ts"):
        (root / name).write_text("console.log()\n")
    denied = [
        "cp draft.txt src/a.ts",
        "mv draft.txt src/b.ts",
        "cat draft.txt >> src/logs.ts",
        "cp src/logs.ts src/gen",
    ]
    allowed = ["cp vault.yml src/a.ts", "mv src/logs.ts src/b.ts", "cp draft.txt src/logs.ts", "cp draft.txt a.ts"]
    assert [call for call in denied + allowed if judge('write = "src/**/*.ts"\ncontent = "console"', call)] == denied


def test_a_reason_names_the_rule_and_what_met_it(judge, root):
    decision = judge('name = "gen"\nwrite = "src/gen"\nreason = "Run make."\naction = "ask"', "touch src/gen/a")
    assert decision.outcome == "escalate"
    assert decision.reason == "crosshook rule [gen]: Changing src/gen/a needs the user's consent here. Run make."
    assert decision.evidence["origin"] == {"layer": "project", "file": str(root / "crosshook.toml"), "index": 0}


def test_what_would_get_past_a_deny_is_asked_about(judge):
    for call in ("$(" * 5000, called("goose", "delegate", {}), called("codex_cli", "Bash", {"command": "sh"})):
        assert judge('shell = "a"', call).outcome == "escalate"
        assert judge('shell = "a"\naction = "warn"', call) is None


@pytest.mark.parametrize(
    ("pattern", "template", "before", "after"),
    [
        ("npm *", "pnpm {args}", "cd  a&&A=1 npm  i 'b  c' $d >log # npm", "cd  a&&A=1 pnpm  i 'b  c' $d >log # npm"),
        ("npm *", "pnpm {args}", 'sudo npm i "$(npm bin)"; echo npm i', 'sudo pnpm i "$(pnpm bin)"; echo npm i'),
        ("npm *", "pnpm {args}", "for a in b c; do npm i $a; done\nnpm", "for a in b c; do pnpm i $a; done\npnpm"),
        ("npm install *", "pnpm add {args} -E", "npm install -D a 2>&1 | tail", "pnpm add -D a -E 2>&1 | tail"),
        ("npm ci *", "pnpm install", "npm ci --quiet && ls", "pnpm install && ls"),
        ("pytest *", "uv run pytest {args}", "uv run pytest a; pytest b", "uv run pytest a; uv run pytest b"),
    ],
)
def test_a_rewrite_keeps_the_rest_of_the_line(judge, pattern, template, before, after):
    toml = f'shell = "{pattern}"\nrewrite = "{template}"'
    assert judge(toml, before).command == after
    assert after in judge(toml, before).reason
    assert judge(toml, after) is None


@pytest.mark.parametrize("call", ["sh -c 'npm install a'", "npm >log install a", "a='npm install a'; $a"])
def test_a_command_that_cannot_be_rewritten_in_place_is_denied_with_the_one_to_use(judge, call):
    decision = judge('shell = "npm install *"\nrewrite = "pnpm add {args}"', call)
    assert decision.outcome == "deny"
    assert "`pnpm add a`" in decision.reason


def test_a_module_that_python_runs_does_not_get_past_a_rewrite(judge):
    decision = judge('shell = "pip install *"\nrewrite = "uv add {args}"', "python3 -m pip install a")
    assert (decision.outcome, "`uv add a`" in decision.reason) == ("deny", True)


def test_the_other_rules_judge_a_rewritten_command(judge):
    toml = 'shell = "npm *"\nrewrite = "pnpm {args}"\n[[rule]]\nshell = "pnpm publish *"'
    assert [judge(toml, call).outcome for call in ("npm publish", "npm test")] == ["deny", "transform"]


def test_approve_covers_only_bare_commands_and_the_whole_line(judge):
    toml = 'shell = ["git status *", "ls *", "uv run pytest *", "find *", "sort *", "bash *"]\naction = "approve"'
    vouched = ["git status && ls -l 'a b' | sort", "ls 2>/dev/null; uv run pytest -q 2>&1", "find . -name '*.py'"]
    others = [
        *("git status && rm a", "ls > a", "sudo ls", "ssh a ls", "A=1 ls", "PATH=.; ls", "./ls", "/tmp/git status"),
        *("ls $(rm a)", "ls $a", "ls() { rm a; }; ls", "git -c core.pager=a status", "find . -exec rm {} +", "ls 'a"),
        *("find . -delete", "sort -o a b", "bash -c 'rm a'", "uv run rm pytest", "lsof", "'git status' a", ""),
    ]
    assert [call for call in vouched + others if judge(toml, call)] == vouched
    assert judge(toml, "ls").outcome == "vouch"
    assert judge(toml, called("claude_code", "Bash", {"command": "ls", "dangerouslyDisableSandbox": True})) is None
    assert judge(toml + '\n[[rule]]\nshell = "ls -R *"\naction = "ask"', "ls -R").outcome == "escalate"


def test_approve_follows_a_link_and_stays_in_the_project(judge, root):
    (root / "out.md").symlink_to("vault.yml")
    calls = [later("write", path, "") for path in ("docs/a.md", "out.md", "/etc/a.md")] + ["echo a > a.md"]
    assert [bool(judge('write = "*.md"\naction = "approve"', call)) for call in calls] == [True, False, False, False]


def test_after_write_hands_names_over_as_data_and_reports_a_failure(judge, root):
    toml = """after_write = "*.py"\nrun = 'sed -i s/old/new/ "{files}" && ! grep -H bad {files}'"""
    for name in ("$(touch pwned) 'a.py", "-a.py"):
        (root / name).write_text("old\n")
        assert judge(toml, later("write", name, "old\n", event="post_tool")).outcome == "allow"
        assert (root / name).read_text() == "new\n"
    assert not (root / "pwned").exists()
    (root / "api/a.py").write_text("bad\n")
    assert "api/a.py:bad" in judge(toml, later("shell", "cd api; echo bad > a.py", event="post_tool")).reason


def test_a_trial_runs_after_write_on_a_copy(judge, root):
    toml = """after_write = "*.py"\nrun = 'sed -i s/old/bad/ {files} && ! grep -H bad {files}'"""
    assert (
        "\napi/a.py:bad bad" in judge(toml, later("edit", "api/a.py", "old", "bad old", event="post_tool"), True).reason
    )
    assert (root / "api/a.py").read_text() == "old\n"


@pytest.mark.parametrize("threaded", [False, True])
def test_an_expression_that_would_hang_denies(judge, monkeypatch, threaded):
    monkeypatch.setattr(expressions, "SECONDS", 0.2)
    found = []
    thread = threading.Thread(target=lambda: found.append(judge('prompt = "(a+)+$"', later("prompt", "a" * 80 + "!"))))
    (thread.start(), thread.join()) if threaded else thread.run()
    assert found[0].outcome == "deny"
    assert "takes over" in found[0].reason


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('name = "a"', ":1: a rule needs one of shell"),
        ('shell = "a"\nwrite = "b"', ":3: a rule has one subject"),
        ('write = "a"\ncontent = "("', ':3: "content" is not a regular expression'),
        ('shell = "a"\ncontent = "b"', ':3: "content" goes with write'),
        ('write = [\n"a",\n"../b"]', ":4: .*cannot hold"),
        ('write = "*.{ts, js}"', ":2: .*no spaces"),
        ('fetch = "https://a.test"', ":2: .*no scheme"),
        ('after_write = "*.py"', ":2: after_write needs a command"),
        ('after_write = "*.py"\nrun = "a {file}"', r":3: .*knows \{files\}, not \{file\}"),
        ("after_write = '*.py'\nrun = \"sh -c 'a {files}'\"", ":3: .*outside quotes"),
        ('shell = "a"\nrewrite = "b; c"', ":3: .*must be one command"),
        ('shell = "a"\nrewrite = "b"\naction = "ask"', ":4: .*takes no action"),
        ('shell = "a && b"\naction = "approve"', ":2: .*must name one command"),
        ('shell = "a"\nagents = "claud"', ":3: .*claude_code"),
        ('shell = "a"\nactoin = "ask"', ":3: .*action"),
        ('shell = "a"\nname = "n"\n[[rule]]\nshell = "b"\nname = "n"', ":6: two rules are named"),
    ],
)
def test_a_bad_rule_is_an_error_with_its_line(tmp_path, toml, message):
    with pytest.raises(CrosshookError, match=message):
        parse(Scope(tmp_path), f"[[rule]]\n{toml}".encode())


def test_sync_wires_what_the_rules_need_and_takes_it_out_again(project):
    config = (
        '[[rule]]\nshell = "a *"\n[[rule]]\nshell = "b"\nagents = ["goose"]\n[[rule]]\nshell = "c"\nmode = "observe"\n'
    )
    project.put("crosshook.toml", config + '[[rule]]\nprompt = "d"\n')
    project.cli("sync")
    for agent, outcomes in (("claude_code", ["deny", "allow", "allow"]), ("goose", ["deny", "deny", "allow"])):
        assert [project.fire(agent, testing.shell(call)).outcome for call in "abc"] == outcomes
    assert project.fire("claude_code", testing.prompt("d")).outcome == "deny"
    project.cli("sync", "--check")
    project.put("crosshook.toml", "")
    project.cli("sync")
    assert not (project.root / ".claude").exists()


@pytest.mark.parametrize("hook", ['[[hook]]\ncommand = "builtin:guard"', '[[rule]]\nshell = "a"'])
def test_the_top_level_key_accepts_unhooked_tools(project, hook):
    for setting, outcome in (("", "deny"), ('unhooked_tools = "allow"', "allow")):
        project.put("crosshook.toml", f"{setting}\n{hook}")
        project.cli("sync")
        assert project.fire("codex_cli", testing.shell("sh")).outcome == outcome


@pytest.mark.parametrize(("written", "given"), [("caf\u00e9", "CAFE\u0301"), ("Cafe\u0301", "caf\u00e9")])
@pytest.mark.parametrize("on_macos", [True, False])
def test_an_accent_has_one_spelling_where_the_disk_has(judge, root, monkeypatch, written, given, on_macos):
    monkeypatch.setattr("crosshook.runtime.matching.paths.IGNORES_CASE", on_macos)
    decision = judge(f'write = "{written}/**"', later("write", str(root / given / "a.txt"), "x"))
    assert (decision is not None) == on_macos


@pytest.mark.parametrize("call", [("write", "src/a.ts", "new\n"), ("edit", "src/a.ts", "old", "new")])
def test_after_write_waits_for_an_agent_that_saves_late(judge, root, call):
    event = later(*call)(cwd=str(root))
    event.agent, event.event = "vscode_copilot", "post_tool"
    saving = threading.Timer(0.3, (root / "src/a.ts").write_text, ["new\r\n"])
    saving.start()
    assert judge('after_write = "*.ts"\nrun = "cat {files}; false"', event).reason.endswith("new")
    saving.join()


def test_a_doubt_about_the_folder_approves_nothing(judge):
    toml = 'shell = ["npm test", "cd *"]\npaths = "api/**"\naction = "approve"'
    assert judge(toml, later("shell", "npm test", workdir="api")).outcome == "vouch"
    assert [judge(toml, call) for call in ("cd $A && npm test", "cd $A_PROJECT_DIR/api && npm test")] == [None] * 2


def test_an_approval_needs_every_file_of_a_patch(judge):
    def patch(*names):
        text = "*** Begin Patch\n" + "".join(f"*** Add File: {name}\n+x\n" for name in names) + "*** End Patch"
        return lambda cwd: parsed_call("codex_cli", "apply_patch", {"command": text}, cwd)

    toml = 'write = "docs/**"\naction = "approve"'
    assert judge(toml, patch("docs/a", "docs/b")).outcome == "vouch"
    assert judge(toml, patch("docs/a", "src/b")) is None


def test_an_address_that_clients_read_as_two_hosts_is_not_approved(judge):
    toml = 'fetch = "example.com"\naction = "approve"'
    assert judge(toml, later("fetch", "https://example.com/a")).outcome == "vouch"
    assert judge(toml, later("fetch", "https://example.com\\@other.example/a")) is None


def test_an_approval_needs_every_place_and_every_possible_branch(judge):
    toml = 'shell = ["cd *", "pytest *"]\naction = "approve"\npaths = ["api/**"]'
    assert judge(toml, lambda cwd: testing.shell("pytest a.py", cwd=f"{cwd}/api")).outcome == "vouch"
    assert judge(toml, lambda cwd: testing.shell("pytest ../src/a.ts", cwd=f"{cwd}/api")) is None
    toml = 'shell = "git *"\naction = "approve"\nbranch = "main"'
    assert judge(toml, "git status; git commit").outcome == "vouch"
    assert judge(toml, "git switch topic; git commit") is None


@pytest.mark.parametrize("line", ["ssh host npm i", "docker exec app npm i"])
def test_a_command_for_another_machine_is_not_rewritten(judge, line):
    assert judge('shell = "npm *"\nrewrite = "pnpm {args}"', line) is None
