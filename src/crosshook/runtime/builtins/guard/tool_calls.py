"""The accesses of file, search, fetch and MCP tools."""

from __future__ import annotations

from crosshook.runtime.builtins.guard.judge import portable
from crosshook.runtime.files import absolute
from crosshook.runtime.shell.options import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.event import Event

_ACTIONS = {"write": "overwrite", "edit": "edit", "delete": "delete", "rename": "move", "read": "read"}
_GLOB_KEYS = names("glob include includes includepattern filepattern globpattern")
_PATH_KEYS = names(
    "path paths file files filepath filepaths filename absolutepath relativepath directory dir dirpath folder source "
    "src destination dest target oldpath newpath searchpath searchdirectory"
)
_DESTINATIONS = ("destination", "dest", "target", "newpath")
# An MCP tool says what it does only by its name. The first row with one of its words decides.
_VERBS = (
    ("", names("list ls tree stat info exists glob")),
    ("delete-tree", names("delete remove rm unlink")),
    ("move", names("move rename mv")),
    ("copy", names("copy cp")),
    ("send", names("upload send attach")),
    ("edit", names("edit update patch replace append insert modify")),
    ("overwrite", names("write create save put push")),
    ("read", names("read get cat view open search grep show head tail")),
)
_HOSTED = names("repo repository project database bucket namespace cluster instance volume release stack")
_DATABASES = ("sql", "postgres", "database", "db", "supabase", "neon", "bigquery", "snowflake", "clickhouse")


def judge_tool_call(event: Event, judge: Judge) -> None:
    tool = event.tool or event.kind or "tool"
    judge.text = " ".join([event.content or "", *(edit.old for change in event.files for edit in change.edits)])
    for change in event.files:
        action = _ACTIONS[change.action]
        _judge_file(action, change.path, tool, judge)
        if action == "delete":  # such a tool may take a folder as well
            _judge_folder(change.path, tool, judge)
        if change.new_path:
            _judge_file("overwrite", change.new_path, tool, judge)
    for url in event.urls:
        _judge_url(url, tool, judge)
    if event.kind == "search":
        _judge_search(event, tool, judge)
    elif event.kind == "fetch":  # some take a prompt with any number of addresses in it
        for word in (word for _, text in _texts(event.input) for word in text.split() if "://" in word):
            _judge_url(word.strip("()<>,\"'"), tool, judge)
    elif event.kind == "mcp":
        _judge_mcp(event, tool, judge)


def _judge_file(action: str, path: str, tool: str, judge: Judge) -> None:
    judge.access(action, portable(absolute(path, judge.cwd)), None, f"{tool} {path}")


def _judge_folder(path: str, tool: str, judge: Judge) -> None:
    import os

    resolved = absolute(path, judge.cwd).replace("\0", "")
    if os.path.isdir(resolved):
        _judge_file("delete-tree", path, tool, judge)


def _judge_url(url: str, tool: str, judge: Judge) -> None:
    if url.startswith("file://"):
        _judge_file("read", url, tool, judge)
    else:
        judge.access("fetch", url, None, f"{tool} {url}")


def _judge_search(event: Event, tool: str, judge: Judge) -> None:
    texts = list(_texts(event.input))
    folders = [text for key, text in texts if key in _PATH_KEYS]
    for path in folders:
        _judge_file("read", path, tool, judge)
    for key, pattern in texts:
        if key in _GLOB_KEYS and not pattern.startswith("!"):
            before, _, rest = pattern.partition("{")
            choices, _, after = rest.partition("}")
            for choice in choices.split(","):
                _judge_file("read", f"{(folders or ['.'])[0]}/{before}{choice}{after}", tool, judge)


def _judge_mcp(event: Event, tool: str, judge: Judge) -> None:
    name = event.mcp_tool or tool
    spaced = "".join(" " + letter if letter.isupper() else letter if letter.isalpha() else " " for letter in name)
    words = (name.replace("_", " ") if name.isupper() else spaced).lower().split()
    verb = next((action for action, verbs in _VERBS if not verbs.isdisjoint(words)), "")
    if words and words[-1] in _HOSTED and words[-2:-1] in (["delete"], ["destroy"], ["drop"]):
        judge.access("destroy", name, None, tool)
    is_database = any(hint in f"{event.mcp_server} {name}".lower() for hint in _DATABASES) and "search" not in words
    for key, text in _texts(event.input):
        if key in ("command", "cmd", "commandline", "shellcommand"):
            judge.shell(text, judge.cwd)
        elif key in ("sql", "statement", "statements") or (key == "query" and (is_database or "query" in words)):
            judge.access("sql", text, None, f"{tool} {text[:400]}")
        elif key.endswith(("url", "urls", "uri")):
            _judge_url(text, tool, judge)
        elif key in _PATH_KEYS and verb and text:
            _judge_mcp_path(verb, key, text, tool, judge)


def _judge_mcp_path(verb: str, key: str, path: str, tool: str, judge: Judge) -> None:
    if verb in ("move", "copy") and key in _DESTINATIONS:
        _judge_file("overwrite", path, tool, judge)
    elif verb == "delete-tree":
        _judge_file("delete", path, tool, judge)
        _judge_folder(path, tool, judge)
    elif verb != "copy":
        _judge_file(verb, path, tool, judge)


def _texts(arguments: object) -> Iterator[tuple[str, str]]:
    """Every string among the arguments, with its key in lower case and without separators."""
    waiting: list[tuple[str, object]] = [("", arguments)]
    for key, value in waiting:
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            waiting += [(str(name).lower().replace("_", "").replace("-", ""), each) for name, each in value.items()]
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
