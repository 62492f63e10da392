"""A policy's own tests need no agent: pytest test_team_rules.py"""

from team_rules import hooks

from crosshook import testing


def test_env_files_are_protected_on_every_agent_and_by_every_route():
    for event in (testing.read(".env"), testing.write(".env", "A=1"), testing.shell("echo A=1 >> .env")):
        testing.assert_outcome(hooks, event, "deny")
    testing.assert_outcome(hooks, testing.write(".env.example", "A="), "allow")


def test_an_agent_that_cannot_rewrite_is_told_no():
    told = testing.outcomes(hooks, testing.shell("npm install"))
    assert told["claude_code"].updated_input == {"command": "pnpm install"}
    assert told["goose"].outcome == "deny"
