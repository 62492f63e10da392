"""Gathers shell from other people's READMEs and CI files, as cases for guard_score.py. Nothing is run.

    python benchmarks/guard_public_lines.py FOLDER... > public.jsonl

It takes each command of a README's sh, bash, shell or console block, and each `run:` step of a GitHub workflow.
All are labelled allow, so the score lists every one that the guard stops. Keep the output out of this project.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

BLOCK = re.compile(r"^ *```(sh|bash|zsh|shell|console)\n(.*?)^ *```", re.M | re.S)
# Not commands until a person fills them in: `tool <name>`.
PLACEHOLDER = re.compile(r"<[A-Za-z.][^<>\n]*>")


def readme_commands(text: str) -> Iterator[str]:
    for language, block in BLOCK.findall(text):
        lines = [line.strip() for line in block.replace("\\\n", " ").split("\n")]
        if language == "console" or any(line.startswith("$ ") for line in lines):
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        elif re.search(r"<<|(\b(then|do)|[{(|'\"]|&&)$", "\n".join(lines), re.M):
            lines = ["\n".join(lines)]  # a construct may span lines
        yield from (line for line in lines if line and not PLACEHOLDER.search(line) and not re.fullmatch("#.*", line))


def workflow_commands(text: str) -> Iterator[str]:
    try:
        jobs = YAML(typ="safe").load(text)["jobs"].values()
    except (YAMLError, KeyError, TypeError, AttributeError):
        return
    for job in jobs:
        default = "pwsh" if "windows" in str(job.get("runs-on")) else "bash"
        for step in job.get("steps", ()):
            if "run" in step and step.get("shell", default).startswith(("bash", "sh")):
                yield re.sub(r"\$\{\{.*?\}\}", "value", str(step["run"]))


def commands_under(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path.name.lower() in ("readme.md", "metadata") and path.is_file():
                yield from readme_commands(path.read_text("utf-8", "replace"))
            elif parent.endswith(".github/workflows") and path.suffix in (".yml", ".yaml"):
                yield from workflow_commands(path.read_text("utf-8", "replace"))


if __name__ == "__main__":
    for command in sorted({command for folder in sys.argv[1:] for command in commands_under(folder)}):
        print(json.dumps({"command": command, "expect": "allow"}))
