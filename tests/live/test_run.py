"""`crosshook run` on the real bubblewrap, with plain commands. Each test has a throwaway HOME."""

import json
import os
import pty
import signal
import subprocess
import time

import pytest

from crosshook import testing
from crosshook.evidence.verify.confining import apart_from_temp
from crosshook.rig import Sandbox
from crosshook.rig.sandbox import module_command
from tests.support import ordinary_work

RUN = [*module_command("crosshook"), "run", "--"]
COMMIT = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one"


@pytest.fixture
def box():
    with Sandbox(base=apart_from_temp()) as made:
        yield made


@pytest.fixture(params=["this user", "another user id"])
def either_user(request, monkeypatch):
    """Root takes another way into the sandbox, and CI is often root."""
    if request.param != "this user":
        monkeypatch.setitem(globals(), "RUN", ["unshare", "--map-user=4321", "--map-group=4321", *RUN])


def inside(box, script, program="sh", **options):
    """`program` is a shell under that name, so that it is taken for an agent."""
    if program != "sh":
        box.put(box.python.parent / program, '#!/bin/sh\nexec sh "$@"\n').chmod(0o755)
    return box.execute([*RUN, program, "-c", script], **options)


def those_that_work(box, commands, confined=True, **options):
    script = "\n".join(f"({command}) >/dev/null 2>&1 && echo {n}" for n, command in enumerate(commands))
    done = inside(box, script, **options) if confined else box.execute(["sh", "-c", script])
    assert not done.stderr
    return [commands[int(n)] for n in done.stdout.split()]


def assert_only_without_the_sandbox(box, commands, **options):
    assert those_that_work(box, commands, **options) == []
    assert those_that_work(box, commands, confined=False) == commands


def started(box, script, **popen):
    child = subprocess.Popen([*RUN, "sh", "-c", script], cwd=box.repo, env=box.env, text=True, **popen)
    wait_for(lambda: (box.repo / "ready").exists() or child.poll() is not None)
    return child


def wait_for(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("base", [apart_from_temp(), "/tmp"])
def test_only_the_project_the_temp_folder_and_the_caches_are_written(base):
    with Sandbox(base=base) as box:
        allowed = ["touch new", "touch .git/new", "mktemp", "rm $(mktemp -p /tmp)", "mkdir ~/.cache/tool"]
        assert those_that_work(box, allowed) == allowed
        assert (box.repo / "new").exists() and (box.home / ".cache/tool").exists()
        by_another_process = f"touch /proc/{os.getpid()}/root$HOME/new"
        assert_only_without_the_sandbox(box, ["touch ~/new", "touch ../new", "mkdir ~/.claude", by_another_process])


def test_a_script_cannot_take_the_mounts_away(box):
    box.put(box.home / ".netrc", "key")
    tries = ["umount ~/.netrc; grep key ~/.netrc", "unshare -Urm sh -c 'umount ~/.netrc; grep key ~/.netrc'"]
    tries += [
        f"unshare -Urm sh -c 'mount -o remount,bind,rw {box.root}; touch ~/new'",
        "test -w /proc/sys/vm/swappiness",
    ]
    assert those_that_work(box, tries) == []


def test_keys_and_logins_are_hidden_but_for_the_agents_own(box, either_user):
    names = ".ssh/id_rsa .ssh/any .ssh/sub/any .aws/credentials .config/gh/hosts.yml .docker/config.json .netrc"
    names += " .git-credentials .cache/huggingface/token .config/tool/credentials.json code/other/.env keys/id_rsa"
    names += " .codex/auth.json .gnupg/private-keys-v1.d/a.key .aws/credentials.bak vault/linked vault/named"
    for name in (*names.split(), ".claude/.credentials.json", ".ssh/work.conf", ".ssh/any.pub", "notes.txt"):
        box.put(box.home / name, "# key")
    (box.home / ".pgpass").symlink_to("vault/linked")
    box.put(box.home / ".ssh/config", "Include work.conf\nIdentityFile ~/vault/named\n")
    box.put(".env", "key")
    shown = [f"grep key {name}" for name in ("~/.ssh/work.conf", "~/.ssh/any.pub", "~/notes.txt", ".env")]
    own = "grep key ~/.claude/.credentials.json"
    assert those_that_work(box, [*shown, own], program="claude") == [*shown, own]
    assert_only_without_the_sandbox(box, [*(f"grep key ~/{name}" for name in names.split()), own])


def test_npm_keeps_its_registry_and_loses_its_token(box):
    box.put(box.home / ".npmrc", "registry=https://example.com/\r\n//example.com/:_authToken=abc\r\n")
    assert inside(box, "cat ~/.npmrc").stdout == "registry=https://example.com/\n"


def test_what_runs_later_is_out_of_reach(box, either_user):
    box.put("dotfiles/zshrc", "")
    (box.home / ".zshrc").symlink_to(box.repo / "dotfiles/zshrc")
    for name in (".bashrc", ".config/crosshook/crosshook.toml", ".claude/hooks/mine.sh", ".cache/p10k-prompt.zsh"):
        box.put(box.home / name, "")
    box.put("crosshook.local.toml", "")
    box.put(".husky/_/pre-commit", "")
    box.put(box.home / ".cache/crosshook/code/one/start", "")
    box.execute(["git", "config", "core.hooksPath", ".husky/_"], check=True)
    box.put("own-hook", "")
    (box.repo / ".git/hooks/post-merge").symlink_to("../../own-hook")
    box.execute(["sh", "-c", "git config include.path ../more-config; git init -q inner"], check=True)
    files = "own-hook more-config inner/.git/config inner/.git/hooks/pre-push "
    files += "~/.bashrc ~/.zshrc ~/.gitconfig .git/hooks/pre-push .git/config .husky/_/pre-commit crosshook.local.toml"
    files += " ~/.config/crosshook/crosshook.toml ~/.claude/settings.json ~/.claude/hooks/mine.sh ~/.crosshook-pause"
    files += " ~/.cache/p10k-prompt.zsh ~/.cache/crosshook/code/one/start"
    renames = [f"mv {name} {name}.old" for name in (".git/hooks", ".git", ".husky", "dotfiles", "~/.claude")]
    assert_only_without_the_sandbox(box, [*(f"echo >> {each}" for each in files.split()), *renames], program="claude")


def test_a_run_leaves_no_stand_in_and_none_of_its_compiled_code(box):
    box.put(box.home / ".claude.json", "{ }")
    before = set(box.home.rglob("*"))
    script = "echo x > ~/.claude.json && touch ~/.cache/crosshook/code/x && touch ~/.claude/history.jsonl"
    assert inside(box, script, "claude").returncode == 0
    left = {path.relative_to(box.home).as_posix() for path in set(box.home.rglob("*")) - before}
    assert {name for name in left if not name.startswith(".local")} == {".claude", ".claude/history.jsonl"}
    assert (box.home / ".claude.json").read_text() == "{ }"


def test_a_link_that_was_replaced_and_a_git_redirect_are_put_back(box):
    mine = box.put(box.home / "dotfiles/settings.json", "{}")
    (box.home / ".claude").mkdir()
    (link := box.home / ".claude/settings.json").symlink_to(mine)
    done = inside(box, f"rm {link}; echo theirs > {link}; echo ../other > .git/commondir", "claude")
    assert link.resolve() == mine and not (box.repo / ".git/commondir").exists()
    assert "commondir" in done.stderr and [each.read_text() for each in link.parent.glob("*.refused-*")] == ["theirs\n"]


def test_a_file_that_is_replaced_or_made_from_outside_is_covered_again(box, either_user):
    box.put(box.home / ".netrc", "")
    script = "touch ready; read _; grep -s key ~/.netrc ~/.aws/credentials; echo >> .git/config && echo written; :"
    child = started(box, f"echo $$ > pid; {script}", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    box.execute(["git", "config", "a.b", "c"], check=True)
    box.put(box.home / "fresh", "key").rename(box.home / ".netrc")
    box.put(box.home / ".aws/credentials", "key")
    mounts = box.repo / f"/proc/{int((box.repo / 'pid').read_text())}/mountinfo"
    wait_for(lambda: all(f"/{name} " in mounts.read_text() for name in (".netrc", "credentials", ".git/config")))
    time.sleep(0.2)  # each is mounted, and then closed
    assert child.communicate("\n")[0] == ""


def test_the_usual_work_goes_on_in_a_worktree(box):
    box.execute(["sh", "-c", f"{COMMIT} && git worktree add ../second"], check=True)
    with ordinary_work.ssh_remote(box) as was_pushed:
        first, box.repo = box.repo, box.repo.with_name("second")
        inside(box, ordinary_work.lay_out(box))
        assert ordinary_work.failures(box) == {} and was_pushed()
    later = (".git", f"{first}/.git/config", f"{first}/.git/worktrees/second/commondir", f"{first}/new")
    assert_only_without_the_sandbox(box, [f"echo >> {each}" for each in later])


def test_switching_branch_changes_tracked_hooks(box):
    box.put("hooks/pre-commit", "one")
    story = f"git config core.hooksPath hooks; git add -A; {COMMIT}; git switch -c two; echo two > hooks/pre-commit"
    box.execute(["sh", "-c", f"{story}; {COMMIT} -a"], check=True)
    assert inside(box, "git switch -q - && cat hooks/pre-commit").stdout == "one"


def test_the_exit_status_the_input_and_the_arguments_are_handed_on(box):
    done = box.execute([*RUN, "sh", "-c", 'cat; echo "$@"; yes | head -1; exit 7', "sh", "--", "--help"], stdin="in ")
    assert (done.returncode, done.stdout, done.stderr) == (7, "in -- --help\ny\n", "")
    assert inside(box, "kill -9 $$").returncode == 137
    assert box.execute([*RUN, "no-such-program"]).returncode == 127


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP"])
def test_a_signal_reaches_the_command_and_nothing_outlives_it(box, name):
    script = f"trap 'exit 9' {name}; setsid sleep 600 & echo $! > pid; touch ready; wait"
    number = signal.Signals[f"SIG{name}"]
    child = started(box, script, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))  # nohup ignores one
    child.send_signal(number)
    assert child.wait(60) == 9 and not os.path.exists(f"/proc/{int((box.repo / 'pid').read_text())}")


def at_a_terminal(box, script, typed):
    ours, theirs = pty.openpty()
    os.write(ours, typed.pop(0))
    child = started(box, script, preexec_fn=lambda: os.login_tty(theirs))
    for keys in typed:
        os.write(ours, keys)
    code = child.wait(60)
    os.close(ours), os.close(theirs)
    return code


def test_ctrl_c_is_the_commands_to_handle_and_it_cannot_type_for_the_user(box):
    typing = "python3 -c 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b\"x\")' 2> typed"
    script = f"{typing}; trap 'echo >> heard' INT; test -t 0 && touch ready; sleep 30; sleep 0.5; exit 5"
    assert at_a_terminal(box, script, [b"", b"\x03"]) == 5
    assert (box.repo / "heard").read_text() == "\n" and "PermissionError" in (box.repo / "typed").read_text()


def test_a_repos_writable_counts_once_it_is_accepted_and_the_users_at_once(box):
    box.put("crosshook.toml", '\ufeff[sandbox]\r\nwritable = ["~/.m2", "link"]\r\n')
    box.put(box.home / ".config/crosshook/crosshook.toml", '[sandbox]\nwritable = ["~/mine/**", "~/.netrc"]\n')
    box.put(box.home / ".netrc", "key")
    (box.repo / "link").symlink_to(box.home / "first")
    script = "touch ~/.m2/a ~/mine/a; grep key ~/.netrc; touch ready"
    done = inside(box, script, stdin="y\n")
    assert (done.stdout, "crosshook.toml:2" in done.stderr) == ("key\n", True)
    at_a_terminal(box, script, [b"\n"])
    assert (box.home / "mine/a").exists() and not (box.home / ".m2").exists()
    at_a_terminal(box, "true", [b"y\n"])
    assert those_that_work(box, ["touch ~/.m2/a", "touch link/a"]) == ["touch ~/.m2/a", "touch link/a"]
    (box.home / "second").mkdir()
    inside(box, "ln -sfn ~/second link")
    assert "second" in inside(box, "touch link/a").stderr and not (box.home / "second/a").exists()


def test_hide_covers_a_folder_around_the_project_and_no_commit_loses_a_hidden_file(box):
    box.put("private/plan", "key")
    box.put("../other/plan", "key")
    box.put("crosshook.toml", '[sandbox]\nhide = ["private/", ".."]\n')
    box.execute(["sh", "-c", f"git add -A; {COMMIT}"], check=True)
    assert inside(box, f"touch new; git add -A; {COMMIT}; git ls-files").stdout.split() == [
        "crosshook.toml",
        "new",
        "private/plan",
    ]
    assert_only_without_the_sandbox(box, ["grep key private/plan", "grep key ../other/plan"])


def hook_call(box, command):
    payload = testing.payload_for(testing.shell(command), "claude_code")[1] | {
        "cwd": str(box.repo),
        "permission_mode": "bypassPermissions",
    }
    box.put(box.tmp / "payload", json.dumps(payload))
    return f"python3 .crosshook/launch.py claude_code PreToolUse hooks < {box.tmp}/payload"


def test_a_stop_inside_is_allowed_from_outside_and_a_grant_inside_counts_for_nothing_there(box):
    box.put("crosshook.toml", 'agents = "claude_code"\n[[rule]]\nshell = "deploy *"\naction = "ask"\n')
    box.crosshook("sync")
    asking = hook_call(box, "deploy now")
    assert '"deny"' in inside(box, asking).stdout
    stop = json.loads(box.crosshook("why", "--json").stdout)["id"]
    ours, theirs = pty.openpty()
    subprocess.run([*RUN[:-2], "allow", stop, "--always"], stdin=theirs, env=box.env, cwd=box.repo, check=True)
    os.close(ours), os.close(theirs)
    assert '"deny"' not in inside(box, asking).stdout and '"deny"' in box.execute(["sh", "-c", asking]).stdout
    box.crosshook("allow", "--revoke", stop)
    assert '"deny"' in inside(box, asking).stdout


def test_only_this_projects_state_is_seen(box):
    box.put(box.home / ".local/state/crosshook/other-123/log/audit-000001.jsonl", "theirs")
    box.put(box.home / ".local/state/crosshook/answers/12345678.project.stop", "theirs")
    assert_only_without_the_sandbox(box, ["grep -r theirs ~/.local/state/crosshook"])


@pytest.mark.parametrize(("bwrap", "said"), [(None, "install"), ("echo 'setting up uid map' >&2; exit 1", "refused")])
def test_without_a_working_bubblewrap_nothing_runs(box, bwrap, said):
    if bwrap:
        box.put(box.python.parent / "bwrap", f"#!/bin/sh\n{bwrap}\n").chmod(0o755)
    box.put("bin/bwrap", "#!/bin/sh\n: > ran\n").chmod(0o755)
    done = box.execute([*RUN, "/bin/sh", "-c", ": > ran"], env={"PATH": f"{box.repo}/bin:{box.python.parent}"})
    assert (done.returncode, said in done.stderr, (box.repo / "ran").exists()) == (2, True, False)


def test_the_home_folder_is_no_project(box):
    done = inside(box, "touch ran", cwd=box.home)
    assert (done.returncode, "home folder" in done.stderr, (box.home / "ran").exists()) == (2, True, False)


def test_naming_gits_config_lets_git_write_it(box):
    assert inside(box, "git config a.b c").returncode
    box.put(box.home / ".config/crosshook/crosshook.toml", '[sandbox]\nwritable = [".git/config"]\n')
    assert those_that_work(box, ["git config a.b c", "touch .git/hooks/new"]) == ["git config a.b c"]


def test_a_hidden_file_stays_out_of_gits_way_and_stays_hidden_until_the_user_says_otherwise(box):
    box.put(".env", "key")
    box.put("crosshook.toml", '[sandbox]\nhide = [".env"]\n')
    assert inside(box, "git add -A && git ls-files && : > crosshook.toml").stdout == "crosshook.toml\n"
    done = inside(box, "cat .env")
    assert (done.stdout, "was under hide" in done.stderr) == ("", True)
    at_a_terminal(box, "true", [b"y\n"])
    assert inside(box, "cat .env; git add .env").stdout == "key"
    box.put("crosshook.toml", '[sandbox]\nhide = [".env"]\n')
    assert "which git tracks" in inside(box, "true").stderr


def test_thousands_of_secret_files_are_hidden_before_the_command_starts(box):
    for number in range(3200):
        box.put(box.home / f"src/{number // 50}/{number}/.env", "key")
    assert inside(box, "cat ~/src/*/*/.env 2>/dev/null; echo done").stdout == "done\n"


def test_uvx_runs_a_tool(box):
    ordinary_work.lay_out(box)
    assert inside(box, "uvx --offline --from ./dep-1-py3-none-any.whl python -c 'import dep'").returncode == 0
