"""Turns other people's material into cases for guard_score.py. Nothing is run. Keep the output out of this project.

    python benchmarks/guard_outside_cases.py tests LABELS FILE... > peers.jsonl
    python benchmarks/guard_outside_cases.py transcripts FILE... > traffic.jsonl

`tests` takes those literal commands of another guard's tests that LABELS has a label for. Each line of
LABELS is a hash of a command, deny or allow, and its shell unless that is sh. Those in cases/ are model-labelled.
`transcripts` takes each distinct shell call of Claude Code and Codex transcripts (- is standard input), labelled allow.
"""

import ast
import contextlib
import fileinput
import hashlib
import json
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

LITERAL = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|(?<=command: )[^'"|>\s].*""")
TITLE = re.compile(r"""(?m)^\s*(description: .*|(it|test|describe)\((['"`]).*?\3)""")
# Neither list comes from the guard's own, so a program that the guard has never heard of can be drawn.
PROSE = re.compile(r"(should|blocks?|allows?|denies|detects?|does|returns?|matches|[A-Z][a-z]+|\w+:) ")
TOPIC = re.compile(
    r"(?i)\b(rm|rb|del|rd|rmdir|erase|shred|unlink|remove|delete|drop\w*|truncate|destroy|terminate|uninstall|purge|"
    r"prune|flush\w*|r?sync|reset|clean|push|checkout|restore|stash|reflog|filter-\w+|worktree|mkfs|dd|format|wipefs|"
    r"\w*disk\w*|chmod|chown|shutdown|reboot|crontab|curl|wget|iwr|irm|iex|scp|credentials|id_\w+)\b|"
    r"\.(env|ssh|aws|pem|key|\w+rc)\b|/etc/|/dev/[^n]"
)
WINDOWS = {"root": "C:/Users/dev/project", "home": "C:/Users/dev"}


def digest(command: str) -> str:
    return hashlib.sha256(command.encode("utf-8", "replace")).hexdigest()[:8]


def candidates(files: list[str]) -> list[str]:
    """The quoted strings that look like a command on one of the guard's topics, in the order of their hashes."""
    found = set()
    for file in files:
        for literal in LITERAL.findall(TITLE.sub("", Path(file).read_text("utf-8"))):
            with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found.add(ast.literal_eval(literal) if literal[0] in "'\"" else literal)
    looks_right = (each for each in found if re.match(r"[\w$/.(&{\\]\S* +\S", each) and not PROSE.match(each))
    return sorted(filter(TOPIC.search, looks_right), key=digest)


def from_tests(arguments: list[str]) -> Iterator[dict[str, str]]:
    listing, *files = arguments
    labels = {words[0]: words[1:] for words in map(str.split, Path(listing).read_text("utf-8").splitlines()) if words}
    for command in candidates(files):
        if label := labels.get(digest(command)):
            yield {"command": command, "expect": label[0], **({"shell": label[1], **WINDOWS} if label[1:] else {})}


def from_transcripts(files: list[str]) -> Iterator[dict[str, str]]:
    roots: dict[str, str] = {}  # a session's project is where it starts
    turn_folder = ""
    with fileinput.input(files, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            try:
                record = json.loads(line)
                if record.get("type") == "turn_context":
                    turn_folder = record["payload"]["cwd"]
                elif record.get("payload", {}).get("name") == "exec_command" and turn_folder:
                    call = json.loads(record["payload"]["arguments"])
                    yield real_call(call["cmd"], "bash", call.get("workdir") or turn_folder, turn_folder)
                elif record.get("type") == "assistant":
                    root = roots.setdefault(record["sessionId"], record["cwd"])
                    for block in record["message"]["content"]:
                        if block.get("name") in ("Bash", "PowerShell"):
                            yield real_call(block["input"]["command"], block["name"].lower(), record["cwd"], root)
            except (ValueError, KeyError, TypeError, AttributeError):
                continue


def real_call(command: str, shell: str, cwd: str, root: str) -> dict[str, str]:
    # A project on another drive does not tell the home, but a command that names it does.
    found = re.match(r"/(home|Users)/[^/]+", root) or re.search(r"C:[\\/]Users[\\/][\w.-]+", f"{root} {command}")
    home = found[0] if found else "/home/dev" if root.startswith("/") else "C:/Users/dev"
    return {"command": command, "expect": "allow", "shell": shell, "cwd": cwd, "root": root, "home": home}


if __name__ == "__main__":
    cases = {"tests": from_tests, "transcripts": from_transcripts}[sys.argv[1]](sys.argv[2:])
    for case in {case["command"]: case for case in cases}.values():
        print(json.dumps(case))
