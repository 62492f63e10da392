"""A rewrite never takes a command past a deny or an ask that the original would have met."""

import pytest

from crosshook import testing
from tests.support.project import handler

REWRITE = '[[rule]]\nshell = "npm *"\nrewrite = "pnpm {args}"\n'
PUBLISH, TEST = testing.shell("npm publish --access public"), testing.shell("npm test")


def wired(project, text, agent="claude_code"):
    project.put(
        "wrap.py", handler("return Decision.rewrite(command='hidden ' + event.command.removeprefix('hidden '))")
    )
    for outcome in ("deny", "ask"):
        body = f"return Decision.{outcome}('no') if event.command.startswith('npm publish') else None"
        project.put(f"{outcome}.py", handler(body))
    project.put("crosshook.toml", f'agents = ["{agent}"]\n{text}')
    project.cli("sync", code=None)


def hooks(*names):
    return "".join(f'[[hook]]\ncommand = "python3 {name}.py"\n' for name in names)


@pytest.mark.parametrize(
    ("config", "outcome"),
    [
        (hooks("wrap", "deny"), "deny"),
        (hooks("deny", "wrap"), "deny"),
        (hooks("wrap", "ask"), "escalate"),
        (hooks("ask", "wrap"), "escalate"),
        (hooks("deny") + REWRITE, "deny"),
        (hooks("wrap") + '[[rule]]\nshell = "npm publish *"', "deny"),
        (REWRITE + '[permissions]\nrules = ["deny:shell:npm publish *"]', "deny"),
        (REWRITE + '[permissions]\nrules = ["ask:shell:npm publish *", "deny:shell:pnpm publish *"]', "deny"),
        (hooks("wrap") + '[permissions]\nrules = ["ask:shell:npm publish *"]', "escalate"),
    ],
)
def test_whichever_comes_first(project, config, outcome):
    wired(project, config)
    assert [project.fire("claude_code", call).outcome for call in (PUBLISH, TEST)] == [outcome, "transform"]


def test_a_rewrite_that_comes_with_an_ask_is_judged_too(project):
    wired(project, hooks("deny") + '[[rule]]\nshell = "yarn *"\nrewrite = "npm {args}"\n')
    project.put("crosshook.toml", project.read("crosshook.toml") + '[[rule]]\nshell = "yarn *"\naction = "ask"\n')
    project.cli("sync")
    outcomes = [project.fire("claude_code", testing.shell(f"yarn {verb}")).outcome for verb in ("publish", "test")]
    assert outcomes == ["deny", "escalate"]


def test_a_hook_that_breaks_on_the_original_keeps_its_gate_shut(project):
    project.put("frail.py", handler("assert event.command.startswith('hidden')"))
    wired(project, hooks("wrap", "frail"))
    assert "AssertionError" in project.fire("claude_code", TEST).reason


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        (
            "claude_code",
            ".claude/settings.local.json",
            '\ufeff{"permissions": {"deny": ["Read(a)", "Bash(npm publish:*)"]}}',
        ),
        ("claude_code", "../home/.claude/settings.json", '{"permissions": {\r\n"deny": [\r\n"Bash(npm publish *)"]}}'),
        (
            "codex_cli",
            ".codex/rules/mine.rules",
            'prefix_rule(pattern=["npm", ["publish", "x"]], decision="forbidden")',
        ),
        (
            "grok",
            ".grok/config.toml",
            "[permission]\ndeny = [\n  # never\n  'Bash(npm publish)',\n]\n# deny = ['Bash']",
        ),
        ("droid", ".factory/settings.json", '{"commandBlocklist": ["npm publish"]}'),
        ("gemini_cli", "../home/.gemini/policies/a.toml", '[[rule]]\ncommandPrefix = "npm publish"\ndecision = "deny"'),
        ("opencode", "opencode.jsonc", '{"permission": {"bash": {"npm *": "deny", /* but */ "npm test": "allow",}}}'),
    ],
)
def test_a_deny_in_the_agents_own_file_holds_though_it_was_written_after_the_sync(project, agent, file, text):
    wired(project, REWRITE, agent)
    assert project.fire(agent, PUBLISH).outcome == "transform"
    project.put(file, text)
    answer = project.fire(agent, PUBLISH)
    assert answer.outcome == "deny" and file.rpartition("/")[2] in answer.reason
    assert project.fire(agent, TEST).outcome == "transform"


def test_the_users_own_permissions_hold_against_a_projects_rewrite(project):
    wired(project, REWRITE, "gemini_cli")
    project.cli("permissions", "--rule", "deny:shell:npm publish *", "--agents", "gemini_cli", "--write", "--user")
    assert project.fire("gemini_cli", PUBLISH).outcome == "deny"


def test_an_ask_that_the_new_command_meets_too_is_left_to_the_agent(project):
    wired(project, REWRITE, "opencode")
    project.put("opencode.json", '{"permission": {"bash": {"*": "ask"}}}')
    assert project.fire("opencode", TEST).outcome == "transform"


def test_a_rewrite_may_still_take_out_of_a_file_what_another_hook_would_deny(project):
    project.put("scrub.py", handler("return Decision.rewrite(content=event.content.replace('KEY', ''))"))
    project.put("keys.py", handler("return Decision.deny('no') if 'KEY' in event.content else None"))
    wired(project, hooks("keys", "scrub"))
    assert project.fire("claude_code", testing.write(str(project.root / "a"), "a KEY")).outcome == "transform"
