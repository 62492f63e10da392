"""Restates a layer's tables in the project's terms: a package's patterns, and the paths of a pack's scripts."""

import copy
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from crosshook.config.hooks import as_list, from_the_root, script_in, words_of
from crosshook.config.patterns import permission_groups
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.matching.globs import alternatives

_FILE_SUBJECTS = ("read", "write", "after_write")
_ROOT_VARIABLE = re.compile(
    r"""(\$(?:\w+_PROJECT_DIR|\{\w+_PROJECT_DIR[^}]*\}|\(git rev-parse --show-toplevel\))"?/)([^\s"';&|]+)"""
)


def for_folder(data: dict[str, Any], folder: str) -> dict[str, Any]:
    """With every pattern starting at the root, and meaning what it meant in `folder`."""
    data = copy.deepcopy(data)

    def restate(table: dict[str, Any], key: str, how: Callable[[str, str], list[str]]) -> None:
        if key in table:
            table[key] = [new for each in as_list(table[key]) for new in how(each, folder)]

    for hook in data.get("hook", ()):
        restate(hook, "paths", _tightening)
    for rule in data.get("rule", ()):
        of_files, approves = any(key in rule for key in _FILE_SUBJECTS), rule.get("action") == "approve"
        for key in (*_FILE_SUBJECTS, "paths", *(["except"] if of_files else [])):
            restate(rule, key, _tightening if approves == (key == "except") else _surely)
        restate(rule, "changed", _tightening)
        restate(rule, "unchanged", _surely)
        for key in ("read", "write"):
            restate(rule.get("seen", {}), key, _tightening)
        if not of_files and not _is_for_the_whole_repo(rule):
            rule.setdefault("paths", [f"{folder}/**"])
    for key, how in (("protected_paths", _ignored), ("secret_paths", _ignored), ("ignore_files", _named)):
        restate(data.get("guard", {}), key, how)
    for _, group in permission_groups(data.get("permissions", {})):
        restate(group, "rules", _permission)
    for check in data.get("check", ()):
        _move_check(check, folder)
    for rule in data.get("instructions", {}).get("rule", ()):
        restate(rule, "paths", _named)
    return data


def _is_for_the_whole_repo(rule: dict[str, Any]) -> bool:
    """The end of a turn, a commit and a push take in the package, wherever they happen."""
    commands = [each.split()[:2] for each in as_list(rule.get("shell", ()))]
    is_of_git = commands and all(" ".join(each).startswith(("git push", "git commit")) for each in commands)
    return "stop" in rule or bool(is_of_git and rule.keys() & {"needs", "changed"})


def _move_check(check: dict[str, Any], folder: str) -> None:
    for earlier in check.get("before", ()):
        _move_check(earlier, folder)
    if "files" in check:
        check["files"] = {_file(name, folder): text for name, text in check["files"].items()}
    if "shell" in check:
        check.setdefault("name", f"shell {check['shell'][:60]} in {folder}")
        check["shell"] = f"cd {shlex.quote(f'./{folder}')} && {check['shell']}"
    check.update({key: _file(check[key], folder) for key in ("write", "read") if key in check})
    if "edit" in check:
        check["edit"][0] = _file(check["edit"][0], folder)


def _file(name: str, folder: str) -> str:
    return name if name.startswith(("/", "~")) else posixpath.normpath(f"{folder}/{name}")


def _named(name: str, folder: str) -> list[str]:
    return [_file(name, folder)]


def _surely(pattern: str, folder: str) -> list[str]:
    found = []
    for choice in alternatives(pattern.strip().replace("\\", "/")):
        sign, text = ("!", choice[1:]) if choice.startswith("!") else ("", choice)
        stays = not text or text.startswith(("/", "~/")) or text[1:3] == ":/"
        found.append(choice if stays else f"{sign}./{_file(text if '/' in text else f'**/{text}', folder)}")
    return found


def _tightening(pattern: str, folder: str) -> list[str]:
    """Also as git reads it, where a slash at its start or its end means another thing."""
    texts = [] if pattern.startswith("!") else alternatives(pattern.strip())
    further = [f"/{folder}{text}" for text in texts if text.startswith("/")]
    further += [f"./{folder}/**/{text}" for text in texts if text.find("/") == len(text) - 1 > 0]
    return [*_surely(pattern, folder), *further]


def _ignored(line: str, folder: str) -> list[str]:
    """A line as in .gitignore."""
    sign, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    if not pattern.strip() or pattern.startswith(("~/", "#")):
        return [line]
    literal = re.sub(r"[][*?\\]", r"\\\g<0>", folder)
    return [f"{sign}{literal}/{'' if '/' in pattern.rstrip('/') else '**/'}{pattern.removeprefix('./').lstrip('/')}"]


def _permission(rule: str, folder: str) -> list[str]:
    """Only a deny or an ask holds in a package."""
    action, _, rest = rule.partition(":")
    capability, _, pattern = rest.partition(":")
    if not capability.strip().lower().startswith("file"):
        return [rule]
    return [f"{action}:{capability}:{each}" for each in _tightening(pattern or "**", folder)]


def for_pack(data: dict[str, Any], source: Path, copy_name: str) -> dict[str, Any]:
    """A pack's commands run in the project, so a word that names one of its files must lead to the copy."""
    data = copy.deepcopy(data)
    holders = [(table, "command") for table in data.get("hook", ())]
    holders += [(data.get(name, {}), "command") for name in ("context", "tests", "tdd", "notify")]
    holders += [(rule, key) for rule in data.get("rule", ()) for key in ("run", "needs")]
    for table, key in holders:
        if isinstance(table.get(key), str) and not table[key].lower().startswith("builtin:"):
            table[key] = _relocated(table[key], source, copy_name)
    for server in data.get("mcp", ()):
        if "args" in server:
            server["args"] = [f"{copy_name}/{word}" if _is_file(source, word) else word for word in server["args"]]
    for name in data.get("context", {}).get("files", ()):
        _refuse_leaving(name)
    return data


def _relocated(command: str, source: Path, copy_name: str) -> str:
    _refuse_leaving(script_in(command) or "")
    words = words_of(command)
    moved = {word: posixpath.normpath(f"{copy_name}/{word}") for word in words if _is_file(source, word)}
    module = words[words.index("-m") + 1].partition(".")[0] if "-m" in words[:-1] else ""
    is_its_module = _is_file(source, f"{module}.py") or _is_file(source, f"{module}/__init__.py")
    command = run_from(command, moved, copy_name if module and is_its_module else None)
    return _ROOT_VARIABLE.sub(
        lambda found: f"{found[1]}{copy_name}/{found[2]}" if _is_file(source, found[2]) else found[0], command
    )


def _refuse_leaving(name: str) -> None:
    if posixpath.normpath(name).startswith(("../", "~")):
        raise CrosshookError(f"{name} leaves the pack")


def _is_file(source: Path, word: str) -> bool:
    plain = word.isprintable() and len(word) < 250 and not posixpath.normpath(word).startswith(("/", ".."))
    return plain and bool(set(word) & set("./")) and (source / word).is_file()


def run_from(command: str, moved: Mapping[str, str], modules: str | None) -> str:
    """The command with these words replaced, and `python -m` importing from the folder `modules`."""
    if modules and "-m" in words_of(command):  # which would import from the working folder
        moved = {**moved, "-m": ""}
    start = f"import runpy, sys; sys.path[0] = {modules!r}; runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    spellings = {each: word for word in moved for each in _spellings(word)}

    def respelt(found: re.Match[str]) -> str:
        word = spellings[found[0]]
        return f"-c {shlex.quote(start)}" if word == "-m" else shlex.quote(moved[word])

    pattern = rf"(?<![^\s;&|(<])(?:{'|'.join(map(re.escape, spellings))})(?![^\s;&|)])"
    return re.sub(pattern, respelt, command) if moved else command


def _spellings(word: str) -> list[str]:
    rest = from_the_root(word)
    variable_quoted = [f'"{word[: -len(rest) - 1]}"/{each}' for each in (rest, f'"{rest}"')] if rest != word else []
    return [f"'{word}'", f'"{word}"', word.replace(" ", "\\ "), *variable_quoted]
