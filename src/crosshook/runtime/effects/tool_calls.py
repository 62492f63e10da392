"""The accesses of file, search, fetch and MCP tools."""

from __future__ import annotations

from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.matching.spelling import anchored, on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.survey import Survey
    from crosshook.runtime.event import Event

_ACTIONS = {"write": "overwrite", "edit": "edit", "delete": "delete", "rename": "move", "read": "read"}
GLOB_KEYS = names("glob include includes includepattern filepattern globpattern")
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


def survey_tool_call(event: Event, survey: Survey) -> None:
    tool = event.tool or event.kind or "tool"
    survey.text = " ".join([event.content or "", *(edit.old for change in event.files for edit in change.edits)])
    for change in event.files:
        action = _ACTIONS[change.action]
        _survey_file(action, change.path, tool, survey)
        if action == "delete":  # such a tool may take a folder as well
            _survey_folder(change.path, tool, survey)
        if change.new_path:
            _survey_file("overwrite", change.new_path, tool, survey)
    for url in event.urls:
        _survey_url(url, tool, survey)
    if event.kind == "search":
        _survey_search(event, tool, survey)
    elif event.kind == "fetch":  # some take a prompt with any number of addresses in it
        for word in (word for _, text in texts_of(event.input) for word in text.split() if "://" in word):
            _survey_url(word.strip("()<>,\"'"), tool, survey)
    elif event.kind == "mcp":
        _survey_mcp(event, tool, survey)


def mentions(prompt: str, cwd: str) -> Iterator[Access]:
    """An agent puts the file that `@name` names into the prompt, with no tool call."""
    pieces = prompt.split("@")
    found = [after for before, after in zip(pieces, pieces[1:]) if before[-1:] in " \t\n([,\"'" and after[:1].strip()]
    for text in found[:200]:
        name = text[1:].partition(text[0])[0] if text[0] in "\"'" else text.split(None, 1)[0].rstrip(".,;:!?)]\"'")
        path = (
            name.removeprefix("file:").partition("#")[0].rstrip("0123456789-").removesuffix(":")
            if ":" in name or "#" in name
            else name
        )
        yield Access("mention", anchored(path[:4096], cwd), None, "@" + name)


def _survey_file(action: str, path: str, tool: str, survey: Survey) -> None:
    survey.access(action, anchored(path, survey.cwd), None, f"{tool} {path}")


def _survey_folder(path: str, tool: str, survey: Survey) -> None:
    import os

    resolved = on_disk(anchored(path, survey.cwd))
    if os.path.isdir(resolved):
        _survey_file("delete-tree", path, tool, survey)


def _survey_url(url: str, tool: str, survey: Survey) -> None:
    if url.startswith("file://"):
        _survey_file("read", url, tool, survey)
    else:
        survey.access("fetch", url, None, f"{tool} {url}")


def _survey_search(event: Event, tool: str, survey: Survey) -> None:
    texts = list(texts_of(event.input))
    folders = [text for key, text in texts if key in _PATH_KEYS]
    for path in folders:
        _survey_file("read", path, tool, survey)
    folders = [*(change.path for change in event.files[:1]), *folders]  # the first is as the agent will open it
    for key, pattern in texts:
        if key in GLOB_KEYS and not pattern.startswith("!"):
            before, _, rest = pattern.partition("{")
            choices, _, after = rest.partition("}")
            for choice in choices.split(","):
                _survey_file("read", f"{(folders or ['.'])[0]}/{before}{choice}{after}", tool, survey)


def _survey_mcp(event: Event, tool: str, survey: Survey) -> None:
    name = event.mcp_tool or tool
    spaced = "".join(" " + letter if letter.isupper() else letter if letter.isalpha() else " " for letter in name)
    words = (name.replace("_", " ") if name.isupper() else spaced).lower().split()
    verb = next((action for action, verbs in _VERBS if not verbs.isdisjoint(words)), "")
    if words and words[-1] in _HOSTED and words[-2:-1] in (["delete"], ["destroy"], ["drop"]):
        survey.access("destroy", name, None, tool)
    is_database = any(hint in f"{event.mcp_server} {name}".lower() for hint in _DATABASES) and "search" not in words
    for key, text in texts_of(event.input):
        if key in ("command", "cmd", "commandline", "shellcommand"):
            survey.shell(text, survey.cwd)
        elif key in ("sql", "statement", "statements") or (key == "query" and (is_database or "query" in words)):
            survey.access("sql", text, None, f"{tool} {text[:400]}")
        elif key.endswith(("url", "urls", "uri")):
            _survey_url(text, tool, survey)
        elif key in _PATH_KEYS and verb and text:
            _survey_mcp_path(verb, key, text, tool, survey)


def _survey_mcp_path(verb: str, key: str, path: str, tool: str, survey: Survey) -> None:
    if verb in ("move", "copy") and key in _DESTINATIONS:
        _survey_file("overwrite", path, tool, survey)
    elif verb == "delete-tree":
        _survey_file("delete", path, tool, survey)
        _survey_folder(path, tool, survey)
    elif verb != "copy":
        _survey_file(verb, path, tool, survey)


def texts_of(arguments: object) -> Iterator[tuple[str, str]]:
    """Every string among the arguments, with its key in lower case and without separators."""
    waiting: list[tuple[str, object]] = [("", arguments)]
    for key, value in waiting:
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            waiting += [(str(name).lower().replace("_", "").replace("-", ""), each) for name, each in value.items()]
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
