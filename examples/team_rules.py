"""Several rules in one script.

crosshook install all "python3 team_rules.py" --events pre_tool post_tool stop
"""

from __future__ import annotations  # a teammate's python3 may be 3.9

from crosshook import Decision, Event, FileChange, Hooks

hooks = Hooks()


@hooks.before_execution
def protect_env_files(event: Event) -> Decision | None:
    if any(path.endswith("/.env") for path in event.paths):
        return Decision.deny(".env holds secrets; use .env.example")
    return None


@hooks.before_execution(kind="shell")
def prefer_pnpm(event: Event) -> Decision | None:
    if event.command == "npm install":
        return Decision.rewrite(command="pnpm install", reason="this repo uses pnpm")
    return None


@hooks.after_file_edit
def remind_of_migrations(event: Event, change: FileChange) -> Decision | None:
    if change.path.endswith("/models.py"):
        return Decision.allow(context="A change to a model needs a migration.")
    return None


@hooks.stop
def ask_for_a_summary(event: Event) -> Decision:
    return Decision.deny("Before you finish, list the files that you changed.")


if __name__ == "__main__":
    hooks.run()
