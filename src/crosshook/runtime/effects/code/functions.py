"""What the code on a command line or in a heredoc does, told as the accesses of shell commands that do the same."""

from __future__ import annotations

import shlex

from crosshook.runtime.effects.arguments import survey_path
from crosshook.runtime.effects.code.calls import UNKNOWN, CodeCall, calls
from crosshook.runtime.effects.shell.model import SimpleCommand, Walk
from crosshook.runtime.effects.shell.options import Options, names
from crosshook.runtime.effects.shell.wrappers import STDIN_NAMES, WINDOWS_SHELLS
from crosshook.runtime.effects.survey import Survey

# What a function does to its first argument, and to its second. Node's `Sync` suffix is left off.
_ON_ARGUMENTS = {
    name: actions.split()
    for functions, actions in {
        "rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure rimraf emptyDir": "delete-tree",
        "remove unlink rm rm_f rmdir delete": "delete",
        "readFile readTextFile createReadStream read readlines binread foreach": "read",
        "file_get_contents readfile read_file": "read",
        "writeFile writeTextFile createWriteStream write binwrite truncate file_put_contents": "overwrite",
        "appendFile": "edit",
        "rename replace move mv": "move overwrite",
        "copy copy2 copyfile copyFile copytree cp cp_r": "- overwrite",
        "symlink link ln_s ln_sf": "link overwrite",
        "chmod": "disable disable",
    }.items()
    for name in functions.split()
}
_ON_SUBJECT = {
    "read_text": "read",
    "read_bytes": "read",
    "write_text": "overwrite",
    "write_bytes": "overwrite",
    "unlink": "delete",
    "touch": "create",
    "rename": "move",
    "symlink_to": "overwrite",
    "chmod": "disable",
    "rmtree": "delete-tree",
}
# Strings, lists and streams have methods of these names too, so only a file library's count.
_COMMON = names("remove delete read readlines write replace copy move link foreach truncate")
_LIBRARIES = names("os shutil File IO FileUtils fs Deno Bun fse")
_RUNS = names(
    "system popen exec execFile spawn execa shell_exec passthru execv execvp "
    "getoutput getstatusoutput capture2 capture3"
)
_SUBPROCESS = names("run call check_call check_output Popen")
_QUERIES = names("execute executescript exec query run sql do raw prepare exec_driver_sql executeRawUnsafe")
_DROPS = names("flushall flushdb flushAll flushDb drop_all drop_database dropDatabase drop_collection")
_FETCHES = names("urlopen fetch get post put Request")
_CONNECTS = names("connect Database DatabaseSync create_engine")
_WANTED = frozenset(
    {*_ON_ARGUMENTS, *_ON_SUBJECT, *_RUNS, *_SUBPROCESS, *_QUERIES, *_DROPS, *_FETCHES, "open", "eval", "chdir"}
)
_WANTED |= {name + "Sync" for name in _WANTED} | _CONNECTS
# Program: (options that give the code, other options that take a value).
_OPTIONS = {
    "python": ("-c", "-m -W -X"),
    "node": ("-e -p --eval --print", "-r --require --import --input-type --loader"),
    "bun": ("-e -p --eval --print", ""),
    "ruby": ("-e", "-r -I -C"),
    "perl": ("-e -E", "-I -M -m -F"),
    "php": ("-r", "-d"),
}
_CHECKS_ONLY = {"node": ("-c", "--check"), "ruby": ("-c",), "perl": ("-c",), "php": ("-l",), "python": ("-m",)}
# Code with none of these words makes no access that we know, and is not worth reading.
_TELLING = "open read write append rm remove unlink delete rename replace move copy link chmod truncate system exec "
_TELLING += "eval spawn subprocess ` qx %x query run drop flush get post fetch touch put_contents"


def survey_code(code: str, language: str, command: SimpleCommand, survey: Survey) -> None:
    here = SimpleCommand(command.argv, command.cwd, command.stdin, command.stdout, command.parent)
    here.windows, here.remote, here.after = command.windows, command.remote, command.after
    spawns = language != "node" or "child_process" in code or "execa" in code or "shelljs" in code or "Bun." in code
    subprocesses = language == "python" and "subprocess" in code
    found = calls(code, language, survey.home, _WANTED)
    survey.access("connect", [here.path(call.arg(0)) for call in found if call.name in _CONNECTS], command)
    if "fetch(" in code and ".then(eval)" in code:
        survey.access("run-download", "eval", command)
    for call in found:
        name = call.name.removesuffix("Sync")
        words = f"{command.name}: {call.name}({', '.join(' '.join(arg) for arg in call.args)[:400]})"
        if name == "chdir":
            here.cwd = here.path(_expanded(call.arg(0), survey))
        runs = name in _RUNS and spawns and (language, name) != ("python", "exec")
        if runs or (name in _SUBPROCESS and subprocesses):
            folder = here.path(_expanded(call.folder, survey))
            survey.shell(_command_line(call, language, survey), folder, "cmd" if command.windows else "bash")
        if not (runs or call.owner == "subprocess") or (name == "exec" and language == "node"):
            _survey_remote_effects(call, name, here, words, survey)
        for action, path in _file_accesses(call, name):
            if action != "-" and path and path != UNKNOWN:
                survey_path(action, _expanded(path, survey), here, survey, f"{command.name}: {call.name} {path}")


def _survey_remote_effects(call: CodeCall, name: str, command: SimpleCommand, words: str, survey: Survey) -> None:
    if name in _FETCHES and call.passes_environment:
        survey.access("send-environment", name, command, words)
    if name in _QUERIES:
        survey.access("sql", call.arg(0), command, words)
    if name in _DROPS:
        survey.access("drop", name, command, words)
    if name in _FETCHES and "://" in call.arg(0):
        survey.access("fetch", call.arg(0), command, words)
    if name in ("exec", "eval") and not call.words.isdisjoint(("urlopen", "requests", "httpx", "fetch", "HTTP", "URI")):
        survey.access("run-download", name, command, words)


def _expanded(path: str, survey: Survey) -> str:
    for prefix in ("~", "$HOME"):
        if path == prefix or path.startswith(prefix + "/"):
            return survey.home + path[len(prefix) :]
    return path


def _command_line(call: CodeCall, language: str, survey: Survey) -> str:
    words = list(call.args[-1 if call.name.startswith("execv") else 0]) if call.args else []
    if language in ("ruby", "perl") or call.name.startswith(("spawn", "execFile", "execa")):
        words = [word for arg in call.args[: 2 if language == "node" else None] for word in arg]
    return words[0] if len(words) == 1 else shlex.join(_expanded(word, survey) for word in words)


def _has_path_subject(call: CodeCall) -> bool:
    return bool(call.owner and call.subject) and call.owner not in _LIBRARIES and UNKNOWN not in call.subject


def _file_accesses(call: CodeCall, name: str) -> list[tuple[str, str]]:
    if name == "open":
        action, path = _opened(call)
        return [(action, each) for each in (call.args[0] if path == call.arg(0) and path else [path])]
    if name in _ON_SUBJECT and _has_path_subject(call) and call.subject not in ("fs", "node:fs", "fs/promises"):
        return [(_ON_SUBJECT[name], call.subject), ("overwrite", call.arg(0) if name == "rename" else "")]
    if name not in _ON_ARGUMENTS or (call.name in _COMMON and call.owner and call.owner not in _LIBRARIES):
        return []
    actions = _ON_ARGUMENTS[name]
    if actions == ["delete"] and ("recursive" in call.words or call.name == "removeSync"):
        actions = ["delete-tree"]
    return [(action, path) for action, arg in zip(actions, call.args) for path in arg]


def _opened(call: CodeCall) -> tuple[str, str]:
    values = [arg[0] for arg in call.args if arg]
    if _has_path_subject(call):
        values.insert(0, call.subject)  # Path(x).open(mode)
    if len(values) > 1 and values[0].startswith(UNKNOWN):  # Perl: open(HANDLE, ">", path) or open(HANDLE, ">path")
        spec = " ".join(values[1:3])
        path = spec.lstrip("<>+ ")
        return "edit" if spec.startswith((">>", "+")) else "overwrite" if spec.startswith(">") else "read", path
    mode = next((value for value in values[1:3] if value and not value.strip("rwaxbt+")), "r")
    return "overwrite" if "w" in mode or "x" in mode else "edit" if mode.strip("rbt") else "read", "".join(values[:1])


def code_origin(program: str, command: SimpleCommand) -> tuple[str, str]:
    """Where the code comes from ("inline", "file", "stdin" or "none"), and the code or the file's name."""
    args = command.args
    if program in WINDOWS_SHELLS:
        from crosshook.runtime.effects.windows import starting

        return starting.code_origin(command)
    if program in ("awk", "gawk"):
        return "inline", "".join(Options(args, "-F -v -f").operands[:1])
    if program in ("deno", "bun") and args[:1] in (["eval"], ["run"]):
        args = ["-e" if args[0] == "eval" else "--", *Options(args[1:]).operands]
    inline, valued = _OPTIONS.get(program, _OPTIONS["node"])
    args = ["-e" if arg == "-pe" and program == "node" else "-i" if arg.startswith("-i.") else arg for arg in args]
    options = Options(args, f"{inline} {valued}", stop=True)
    code = options.values(*inline.split())
    if options.has(*_CHECKS_ONLY.get(program, ()), "--version"):
        return "none", ""
    if code and code != ["-"]:
        return "inline", "\n".join(code)
    if options.operands and options.operands[0] not in STDIN_NAMES and not (program == "php" and "--" in args):
        return "file", options.operands[0]
    return "stdin", ""


def code_of(program: str, command: SimpleCommand, walk: Walk) -> tuple[str, str] | None:
    """The code and its language, if it is worth reading."""
    origin, code = code_origin(program, command)
    if origin == "stdin":
        code = command.stdin.text or ""
    elif origin == "file":
        script = walk.source(code, command.cwd)
        code = script.text or "" if script else ""
        if "shell" in command.argv or "runner" in command.argv:  # a framework's console: manage.py shell -c
            code = Options(command.args, "-c").value("-c") or command.stdin.text or ""
    lowered = code.lower()
    if any(word in lowered for word in (("system",) if program.endswith("awk") else _TELLING.split())):
        return code, {"bun": "node", "deno": "node", "gawk": "awk"}.get(program, program)
    return None


def survey_interpreter(program: str, command: SimpleCommand, survey: Survey) -> None:
    if code := code_of(program, command, survey.walk):
        survey_code(*code, command, survey)
