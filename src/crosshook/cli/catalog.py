"""The commands, grouped by task, as `--help` and the reference list them."""

from typing import NamedTuple


class Listing(NamedTuple):
    name: str
    summary: str
    arguments: str = ""

    @property
    def example(self) -> str:
        return f"crosshook {self.name} {self.arguments}".rstrip()

    @property
    def sentence(self) -> str:
        return f"{self.summary[0].upper()}{self.summary[1:]}."


GROUPS = {
    "Start and leave": (
        Listing(
            "init",
            "import this repo's agent config, and wire the built-in protection",
            "--agents claude_code codex_cli",
        ),
        Listing("import", "take the repo's existing agent config into crosshook.toml", "--dry-run"),
        Listing("status", "show what is in force here and now"),
        Listing("eject", "take crosshook out, and leave your own config as it was", "--dry-run"),
    ),
    "Write policy": (
        Listing("sync", "make the agents' files match crosshook.toml", "--check"),
        Listing("install", "wire a handler into agents", 'all "python3 my_handler.py"'),
        Listing("uninstall", "take hooks out", "all --name my_handler"),
        Listing("guard", "set up, check or question the built-in guard", "explain 'git reset --hard'"),
        Listing("instructions", "give every agent the same instructions", '--text "Prefer pnpm."'),
        Listing("permissions", "write permission rules in each agent's own form", "--rule 'deny:shell:curl *' --write"),
    ),
    "Test policy": (
        Listing("try", "send a call through the installed hooks, without executing it", "--shell 'git push -f'"),
        Listing("replay", "put past sessions' calls to today's policy, without executing them", "--since 30d"),
        Listing("verify", "prove this repo's wiring on the real agents", "claude_code"),
        Listing("doctor", "check whether the wiring works on this machine"),
    ),
    "Answer a stopped call": (
        Listing("why", "explain the latest stopped call"),
        Listing("allow", "let a stopped call through", "ID --for 1h"),
    ),
    "Take a change back": (
        Listing("changes", "show what agents really changed here", "--since 2h --diff"),
        Listing("undo", "take back the latest step, or those named", "--turn"),
    ),
    "Confine what no hook can read": (Listing("run", "start an agent, or any command, in a sandbox", "-- claude"),),
    "Share policy": (
        Listing(
            "add", "take in a pack of policy from git or a folder, pinned", "https://example.com/policy.git --rev v3"
        ),
        Listing("update", "fetch packs again, and show what changes", "policy --rev v4"),
        Listing("remove", "take a pack out", "policy"),
        Listing("bundle", "build each agent's plugin, and a single-file handler", "--out dist"),
    ),
    "See what agents did": (
        Listing("log", "read the audit log", "--outcome deny --since 2h"),
        Listing("cost", "show tokens and money spent", "--by day"),
        Listing("report", "write the audit log as one HTML page", "--out report.html"),
        Listing("export", "send the audit log to an OpenTelemetry receiver", "--endpoint http://localhost:4318"),
    ),
    "Learn what agents can do": (
        Listing("agents", "list the agents"),
        Listing("matrix", "show what each agent enforces", "--events pre_tool stop"),
        Listing("witness", "measure an agent, for the matrix", "codex_cli --events pre_tool"),
        Listing("capture", "record the shapes of payloads during real use", "install cursor"),
    ),
    "Set up your shell and editor": (
        Listing("completion", "print a shell completion script", "bash"),
        Listing("schema", "print the JSON Schema of crosshook.toml"),
    ),
}
LISTINGS = {each.name: each for group in GROUPS.values() for each in group}


def overview() -> str:
    lines = []
    for title, group in GROUPS.items():
        lines += ["", f"{title}:"]
        for each in group:
            lines += [f"  {each.name:14}{each.summary}", f"{'':18}$ {each.example}"]
    return "\n".join([*lines[1:], "", "For a command's flags: crosshook COMMAND --help"])
