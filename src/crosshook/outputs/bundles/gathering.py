"""Finds the project's files that the hooks need, and points each command at the copies."""

import glob
import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from crosshook.config import Config, Hook, Layer, resolve
from crosshook.config.checking import Route
from crosshook.config.handler_files import files_of
from crosshook.config.hooks import from_the_root, words_of
from crosshook.config.model import FOLDER, PACK
from crosshook.config.pack_copies import files_in
from crosshook.outputs.parts.files import OUTPUT_LEDGER, inside, read_file, refuse_key, sweep
from crosshook.outputs.parts.model import SourceFile
from crosshook.outputs.wiring import javascript
from crosshook.outputs.wiring.compiling import compile_hook
from crosshook.outputs.wiring.slots import CompiledHook
from crosshook.runtime.engine.hooklist import POLICY
from crosshook.runtime.errors import CrosshookError

_WORD = re.compile(r"""(?:[^\s'"\\;&|<>()]|'[^']*'|"(?:[^"\\]|\\.)*"|\\.)+""", re.S)
_WITH_A_COMMAND = ("context", "tests", "tdd", "notify")
_PYTHON = re.compile(r"(.*/)?python[\d.]*")
# `python3 -m` would look in the working folder first, and that is the user's project.
_RUN_MODULE = "crosshook_run_module.py"
_RUN_MODULE_TEXT = (
    b'import runpy\nimport sys\n\nrunpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)\n'
)


@dataclass
class Gathered:
    """`files` are by their paths from the project's root."""

    hooks: list[CompiledHook] = field(default_factory=list)
    files: dict[str, SourceFile] = field(default_factory=dict)


def gather(
    config: Config, notes: list[str], hooks_of: Callable[[Layer], Sequence[Hook]] = lambda layer: layer.config.hooks
) -> Gathered:
    """The hooks of the project and of its packs."""
    root, found = config.scope.root, Gathered()
    for layer in resolve(config).layers:
        if layer.kind == FOLDER:
            notes.append(f"{layer.shown} was left out: it belongs to one package of this repo.")
            continue
        for index, hook in enumerate(hooks_of(layer)):
            route = hook.route or ("hook", index)
            with layer.config.blaming((*route, "command") if route[0] == "hook" else route):
                found.hooks.append(_carried(config, hook, found.files))
        if layer.kind == PACK:
            copied = files_in(layer.config.scope.root).items()
            found.files |= {f"{layer.folder}/{name}": SourceFile(*file) for name, file in copied}
    for route, name in _named_in_settings(config):
        with config.blaming(route):
            found.files |= _file_or_folder(root, name, notes)
    found.files |= _listed_files(config, notes)
    return found


def with_commands_carried(config: Config, name: str, table: Any, files: dict[str, SourceFile]) -> Any:
    """A built-in's table, in which a command that names a file of the project names the copy."""

    def carried(holder: dict[str, Any], key: str) -> dict[str, Any]:
        if not any(own_file(config.scope.root, word) for word in words_of(holder.get(key, ""))):
            return holder
        hook = Hook.from_table({"name": name, "command": holder[key]})
        return holder | {key: portable(config, hook, files)["command"]}

    if name in _WITH_A_COMMAND:
        return carried(table, "command")
    if name != "rules":
        return table
    running = {
        group: {key: [json.dumps(carried(json.loads(text), part)) for text in rules] for key, rules in filed.items()}
        for group, part in (("after_write", "template"), ("needs", "needs"))
        if (filed := table["index"].get(group))
    }
    return table | {"index": table["index"] | running}


def _carried(config: Config, hook: Hook, files: dict[str, SourceFile]) -> CompiledHook:
    if source := hook.imported:  # where the copy is used, its own agent lacks its file
        hook = hook._replace(imported=None, not_in=tuple(each for each in hook.not_in if each != source.owner))
    compiled = portable(config, hook, files)
    if "table" in compiled and hook.interface:
        name = "rules" if hook.builtin == "rules" else hook.interface.table or ""
        compiled["table"] = with_commands_carried(config, name, compiled["table"], files)
    return compiled


def _listed_files(config: Config, notes: list[str]) -> dict[str, SourceFile]:
    """Those that `[bundle] files` names."""
    root = config.scope.root
    found: dict[str, SourceFile] = {}
    for index, pattern in enumerate(config.data.get("bundle", {}).get("files", ())):
        with config.blaming(("bundle", "files", index)):
            if glob.has_magic(pattern) and not (root / pattern).exists():
                if ".." in Path(pattern).parts or os.path.isabs(pattern):
                    raise CrosshookError(f"{pattern} lies outside the project")
                matches = sorted(glob.glob(pattern, root_dir=root, recursive=True))
                if not matches:
                    raise CrosshookError(f"{pattern} matches no file")
                for name in filter(lambda name: not _is_output(root, name), matches):
                    found |= sweep(root, name, notes)
            else:
                found |= _file_or_folder(root, pattern, notes)
    return found


def with_imports(config: Config, command: str) -> dict[str, SourceFile]:
    """The files that a command names, and the modules beside them that they import."""
    root = config.scope.root
    files: dict[str, SourceFile] = {}
    for path in files_of(root, command):
        files |= _one(root, os.path.relpath(path, root))
    return files


def own_file(root: Path, word: str) -> tuple[str, str] | None:
    """For a word such as `a.py` or `--rules=a.json` that names a project's file: its prefix, and the file."""
    option = re.match(r"-[\w-]+=|[A-Za-z_]\w*=", word)
    prefix = option[0] if option else ""
    name = word[len(prefix) :]
    if not name.isprintable() or not os.path.isfile(root / name):
        return None
    if os.path.isabs(name) and not Path(name).is_relative_to(root):
        return None  # a program of the machine
    return prefix, inside(root, name).relative_to(root).as_posix()


def portable(config: Config, hook: Hook, files: dict[str, SourceFile]) -> CompiledHook:
    """The hook as it runs from a copy. What it needs is added to `files`."""
    root = config.scope.root
    compiled = compile_hook(hook)
    if hook.builtin:
        return compiled
    refuse_key(hook.command, f'hook "{hook.name}"', "have the handler read it from the environment")
    if hook.script:
        compiled["file"] = next(iter(_one(root, hook.script)))
    words = [_plainly(root, word) for word in words_of(hook.command)]
    _refuse_unportable(root, words)
    own = {
        word: found
        for word in words
        if (found := own_file(root, word)) and (word != words[0] or "/" in word or "=" in word)
    }
    files |= with_imports(config, shlex.join([*(name for _, name in own.values()), *words[1:]]))
    for name, data in javascript.files_for([compiled]).items():
        files |= {posixpath.join(top, ".crosshook", name): SourceFile(data) for top in {"", hook.base}}
    if _python_mode(words) == "-m":
        files[_RUN_MODULE] = SourceFile(_RUN_MODULE_TEXT)
        top = words[words.index("-m") + 1 :][:1]
        if not top or not any(name.split("/")[0].removesuffix(".py") == top[0].split(".")[0] for name in files):
            raise CrosshookError(f"the module {' '.join(top)} is not in the project, so it cannot be carried")
        own["-m"] = ("", _RUN_MODULE)

    def relocated(found: re.Match[str]) -> str:
        prefix, name = own.get(_plainly(root, "".join(shlex.split(found[0]))), ("", ""))
        written_to = hook.command[: found.start()].rstrip().endswith(">")
        return f'{prefix}"${POLICY}"/{shlex.quote(name)}' if name and not written_to else found[0]

    compiled["command"] = _WORD.sub(relocated, hook.command)
    if "arguments" in compiled:
        compiled["arguments"] = [f"{own[w][0]}${POLICY}/{own[w][1]}" if w in own else w for w in compiled["arguments"]]
    return compiled


def _plainly(root: Path, word: str) -> str:
    """An imported hook names its script through its agent's variable, which would mean the user's project."""
    name = from_the_root(word)
    return f"./{name}" if name != word and own_file(root, name) else word


def _python_mode(words: list[str]) -> str | None:
    """`-m` or `-c`, if the command starts Python with one of them."""
    start = next((index for index, word in enumerate(words) if _PYTHON.fullmatch(word)), len(words))
    options = takewhile(lambda word: word.startswith("-"), words[start + 1 :])
    return next((word for word in options if word in ("-m", "-c")), None)


def _refuse_unportable(root: Path, words: list[str]) -> None:
    """Whatever we cannot point at the copy would be taken from the user's project, or from nowhere."""
    advice = "put that in a script of the project, and name the script"
    if "cd" in words or _python_mode(words) == "-c":
        raise CrosshookError(f"this command would take its code from the user's project; {advice}")
    for word in words[:2]:
        if re.fullmatch(r"[\w.][\w./-]*", word) and not os.path.isfile(root / word):
            if os.path.isdir(root / word) and word != words[0] and re.search("python|node", words[0]):
                raise CrosshookError(f"{word} is a folder; {advice}")
            if "/" in word:
                inside(root, word)
    for word in words:
        if re.match(r"~|.*\$.*\.(py|sh|[cm]?js|ts|rb|pl)$", word) and " " not in word and "/" in word:
            raise CrosshookError(f"{word} may lie outside the project; name the file from the project's root")
        inner = re.split(r"""[\s;&|<>()'"]+""", word)
        hidden = next((each for each in inner if len(inner) > 1 and own_file(root, each)), None)
        if hidden and not own_file(root, word):
            raise CrosshookError(f"{hidden} is named inside other text, so its copy cannot be used; {advice}")


def _named_in_settings(config: Config) -> Iterator[tuple[Route, str]]:
    used = {hook.builtin for hook in config.hooks}
    if "context" in used:
        for index, name in enumerate(config.data.get("context", {}).get("files", ())):
            yield ("context", "files", index), name
    guard = config.data.get("guard", {}) if "guard" in used else {}
    if "policy" in guard.get("heads", ()):
        yield ("guard", "heads"), ".cupcake"
    for program in ("tirith", "cupcake"):
        name = guard.get(program, "")
        if "/" in name and not name.startswith(("/", "~")):
            yield ("guard", program), name


def _file_or_folder(root: Path, name: str, notes: list[str]) -> dict[str, SourceFile]:
    return sweep(root, name, notes) if inside(root, name).is_dir() else _one(root, name)


def _one(root: Path, name: str) -> dict[str, SourceFile]:
    return {inside(root, name).relative_to(root).as_posix(): read_file(root, name)}


def _is_output(root: Path, name: str) -> bool:
    return "__pycache__" in name or any((root / folder / OUTPUT_LEDGER).exists() for folder in Path(name).parents)
