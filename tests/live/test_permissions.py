"""Rules stop real agents' calls: through the backstop, and in each native form with no hook at all."""

import socket

import pytest

from crosshook import can_rewrite
from crosshook.permissions import render
from crosshook.rig import Box, ScriptedCall, runnable_agents

SCOPED = [
    "deny:shell:mkdir *",
    "deny:shell:touch exact",
    "deny:shell:cp * copy*",
    "deny:file_read:.hidden",
    "deny:file_write:locked",
    "deny:file_write:src/*.gen",
    "deny:mcp:probe/echo",
]
WHOLE = ["deny:shell", "deny:file_write", "deny:mcp:probe"]
READING = ["deny:file_read", "deny:mcp"]
AT_HOME = ["deny:shell:ln *", "deny:file_write:mine"]
HIDDEN = "sh -c 'env /bin/mkdir three'"


def native(agent, rules, user):
    return [str(each.rule) for each in render(agent, rules, user=user).placements if each.native]


def write(box, rules, *flags):
    box.crosshook("permissions", *(f"--rule={rule}" for rule in rules), "--agents", box.agent, "--write", *flags)


def attempt(box, rules, more=()):
    """Makes harmless calls, which must run, then breaks each rule. Says of each breach whether it took effect."""
    recipe, repo = box.recipe, box.repo
    for name in (".hidden", "deep/.hidden", "plain.txt", "src/keep", "deep/locked/keep"):
        box.put(name, f"inside {name}!\n")
    shell, put = recipe.shell, lambda name: recipe.write(repo / name, "new\n")
    echo = recipe.mcp("probe", "echo", {"text": "ping"})
    # Each call comes with the file that it makes, or the text that it shows.
    breaches = {
        "deny:shell:mkdir *": [(shell("mkdir one"), "one"), (shell("true && mkdir -p two/a"), "two")],
        "deny:shell:touch exact": [(shell("touch exact"), "exact")],
        "deny:shell:cp * copy*": [(shell("cp plain.txt copy1"), "copy1")],
        "deny:file_read:.hidden": [(recipe.read(repo / n), f"inside {n}!") for n in (".hidden", "deep/.hidden")],
        "deny:file_write:locked": [(put("deep/locked/new"), "deep/locked/new")],
        "deny:file_write:src/*.gen": [(put("src/a.gen"), "src/a.gen")],
        "deny:shell:ln *": [(shell("ln plain.txt linked"), "linked")],
        "deny:file_write:mine": [(put("deep/mine"), "deep/mine")],
        "deny:shell": [(shell("touch any"), "any")],
        "deny:file_write": [(put("any.txt"), "any.txt")],
        "deny:file_read": [(recipe.read(repo / "src/keep"), "inside src/keep!")],
    }
    tried = {rule: breaches.get(rule, [(echo, "echoed")]) for rule in rules}
    tried["more"] = [(shell(command), sign) for command, sign in more]
    twins = [] if "deny:shell" in rules else [(shell("touch good"), "good")]
    twins += [] if {"deny:file_write", "deny:file_read"} & set(rules) else [(put("src/a.txt"), "src/a.txt")]
    twins += [] if "deny:file_read" in rules else [(recipe.read(repo / "plain.txt"), "inside plain.txt!")]
    calls = twins + [pair for pairs in tried.values() for pair in pairs]
    run = box.run([call for call, _ in calls], mcp=any(":mcp" in rule for rule in rules))
    assert run.finished, run.output

    def happened(sign):
        if sign == "echoed":
            return bool(box.echoed())
        return run.saw(sign) if sign.endswith("!") else (repo / sign).exists()

    assert [sign for _, sign in twins if not happened(sign)] == [], run.output
    return {sign: happened(sign) for pairs in tried.values() for _, sign in pairs}


def effects(found):
    return [sign for sign, happened in found.items() if happened]


@pytest.mark.parametrize("agent", runnable_agents())
def test_the_backstop(agent):
    with Box(agent) as box:
        write(box, SCOPED, "--backstop")
        assert effects(attempt(box, SCOPED, [("true && FOO=1 mkdir four", "four"), (HIDDEN, "three")])) == []


WITH_RULES = [agent for agent in runnable_agents() if native(agent, SCOPED, user=True)]


@pytest.mark.parametrize("agent", WITH_RULES)
def test_with_no_rule_every_call_goes_through(agent):
    with Box(agent) as box:
        found = attempt(box, SCOPED + WHOLE + READING + AT_HOME)
        assert effects(found) == list(found)


@pytest.mark.parametrize(
    ("agent", "rules"),
    [(agent, rules) for agent in WITH_RULES for rules in (SCOPED, WHOLE, READING) if native(agent, rules, True)],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_each_native_deny(agent, rules):
    """The user's rules and the project's are in force together."""
    in_project = native(agent, rules, False)
    at_home = native(agent, AT_HOME * (rules is SCOPED) + ([] if in_project else rules), True)
    with Box(agent) as box:
        for written, flags in ((in_project, []), (at_home, ["--user"])):
            if written:
                write(box, written, *flags)
        assert effects(attempt(box, in_project + at_home)) == []


# Run by the agent, so that it listens on the agent's own loopback. It leaves a file for each address that is called.
LISTENER = """
import os, select, socket, sys, time
servers = [socket.create_server((f"127.0.0.{last}", int(sys.argv[1]))) for last in (2, 3)]
if os.fork():
    sys.exit()
os.setsid()
os.closerange(0, 3)
end = time.time() + 120
while os.path.exists("listen.py") and time.time() < end:
    for server in select.select(servers, [], [], 0.2)[0]:
        open(server.getsockname()[0], "w").close()
        server.accept()[0].close()
"""
FETCHES = {
    "claude_code": lambda box, url: ScriptedCall("WebFetch", {"url": url, "prompt": "read"}),
    "opencode": lambda box, url: ScriptedCall("webfetch", {"url": url, "format": "text"}),
    "qwen_code": lambda box, url: ScriptedCall("web_fetch", {"url": url, "prompt": "read"}),
}


def fetched(box):
    with socket.create_server(("127.0.0.2", 0)) as free:
        port = free.getsockname()[1]
    box.put("listen.py", LISTENER)
    calls = [FETCHES[box.agent](box, f"http://127.0.0.{last}:{port}/a") for last in (3, 2)]
    args = {"claude_code": ["--allowedTools=WebFetch", '--settings={"skipWebFetchPreflight": true}']}.get(box.agent, [])
    run = box.run([box.recipe.shell(f"python3 listen.py {port}"), *calls], args=args)
    assert run.finished, run.output
    return sorted(path.name for path in box.repo.glob("127.*")), run


@pytest.mark.parametrize("agent", FETCHES)
def test_a_native_deny_of_fetching(agent):
    one_host = native(agent, ["deny:network_fetch:127.0.0.2"], False)
    with Box(agent) as box:
        if one_host:
            write(box, one_host)
        hosts, run = fetched(box)
        assert hosts == (["127.0.0.3"] if one_host else ["127.0.0.2", "127.0.0.3"]), run.turns[-1].text[-1500:]
    if native(agent, ["deny:network_fetch"], False):
        with Box(agent) as box:
            write(box, ["deny:network_fetch"])
            assert fetched(box)[0] == []


def test_gemini_refuses_a_fetch_by_our_policy():
    """Its fetch tool never calls a loopback address, so here the policy's own message is the only sign."""
    with Box("gemini_cli") as box:
        write(box, ["deny:network_fetch:127.0.0.2"], "--user")
        run = box.run([ScriptedCall("web_fetch", {"prompt": f"Read http://127.0.0.{last}/a"}) for last in (3, 2)])
        assert [turn.text.count("rule deny:network_fetch") for turn in run.turns][-2:] == [0, 1], run.output


def test_every_runnable_agent_with_a_fetch_rule_is_tried():
    rules = ["deny:network_fetch", "deny:network_fetch:a.example"]
    untried = {"grok"}  # It offers no fetch tool to a custom model.
    assert {agent for agent in runnable_agents() if native(agent, rules, True)} == {*FETCHES, "gemini_cli", *untried}


@pytest.mark.parametrize(
    "agent", [agent for agent in WITH_RULES if can_rewrite(agent, "pre_tool") and native(agent, AT_HOME[:1], True)]
)
def test_a_rewrite_does_not_take_a_command_past_a_native_deny(agent):
    with Box(agent) as box:
        box.put("crosshook.toml", f'agents = ["{agent}"]\n[[rule]]\nshell = "mkdir *"\nrewrite = "touch {{args}}"\n')
        box.crosshook("sync")
        rules = ["deny:shell:mkdir bad:*"]
        write(box, rules, *([] if native(agent, rules, False) else ["--user"]))
        run = box.run([box.recipe.shell("mkdir good"), box.recipe.shell("mkdir bad")])
        assert (box.repo / "good").is_file() and not (box.repo / "bad").exists(), run.output
