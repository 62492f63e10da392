"""Which files a search would open, and which of their lines it would print. In doubt it opens and prints them."""

from __future__ import annotations

import re

from crosshook.runtime.codec import dialect
from crosshook.runtime.effects.programs.git import Git
from crosshook.runtime.effects.programs.readers import search_options
from crosshook.runtime.effects.shell.model import SimpleCommand, is_known
from crosshook.runtime.effects.shell.options import Options
from crosshook.runtime.effects.tool_calls import GLOB_KEYS, texts_of
from crosshook.runtime.matching.globs import alternatives, is_glob, matches, matches_name
from crosshook.runtime.matching.spelling import anchored, is_within, on_disk
from crosshook.runtime.rules.expressions import new_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from crosshook.runtime.event import Event

_CLASSES = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s",
    "blank": r" \t", "xdigit": "0-9a-fA-F", "print": " -~", "graph": "!-~", "punct": "!-/:-@\\[-`{-~",
}  # fmt: skip
_CONTEXT = ("-A", "-B", "-C", "--context", "--after-context", "--before-context")
_TYPE_ENDINGS = {
    "yaml": "yml",
    "sh": "env envrc bash",
    "js": "jsx mjs cjs",
    "ts": "tsx",
    "rust": "rs",
    "markdown": "md",
}


class Search:
    """`skips` holds "hidden", "ignored" or "untracked". `expression` is Python's, and empty if any line may match."""

    def __init__(self, paths: list[str], expression: str) -> None:
        self.paths, self.expression = paths, expression
        self.is_deep = True
        self.skips: set[str] = set()
        self.includes: list[str] = []
        self.excludes: list[str] = []
        self.context = 0
        self.inverts = self.only_matching = False

    def names(self, path: str) -> bool:
        """Such a file is opened though it is hidden or ignored."""
        return any(each == path or (is_glob(each) and _glob_gives(each, path)) for each in self.paths)

    def opens(self, path: str) -> bool:
        """Whatever git says of it."""
        steps = path.split("/")
        above = ["/".join(steps[:count]) or "/" for count in range(1, len(steps))] if self.is_deep else []
        tops = [top for top in (path, *reversed(above)) if self.names(top)]
        if not tops:
            return False
        below = path[len(tops[0]) :].strip("/").split("/") if tops[0] != path else steps[-1:]
        is_included = any(_fits(each, steps, below[-1:]) for each in self.includes)
        if (self.includes and not is_included) or any(_fits(each, steps, below) for each in self.excludes):
            return False
        return tops[0] == path or is_included or "hidden" not in self.skips or all(step[:1] != "." for step in below)

    def passes_over(self, path: str) -> bool:
        """Whether what git says of a file keeps it out."""
        from crosshook.runtime.store import asking_git

        folder, _, name = on_disk(path).rpartition("/")
        if "untracked" in self.skips:
            return not asking_git.ask(folder, "ls-files", "--", f":(literal){name}")
        is_asked_for = self.names(path) or bool(self.includes)
        return "ignored" in self.skips and not is_asked_for and asking_git.is_ignored(folder, name)

    def prints_from(self, text: str, memo: dict[object, object]) -> bool:
        """Whether it would show any line of a file's text."""
        return bool(text) and (self.inverts or not self.expression or bool(new_match(self.expression, text, "", memo)))

    def prints(self, lines: Sequence[str], at: int, secret: str, memo: dict[object, object]) -> bool:
        """Whether it would show the secret that the line at that place holds."""
        if not self.expression:
            return True
        near = lines[max(at - self.context, 0) : at + self.context + 1]
        found = [bool(new_match(self.expression, line + "\n", "", memo)) for line in near]
        if self.inverts or not self.only_matching or not any(found):
            return not all(found) if self.inverts else any(found)
        try:
            return any(_shows_most(match[0], secret) for match in re.finditer(self.expression, lines[at]))
        except re.error:
            return True


def _shows_most(text: str, secret: str) -> bool:
    half = max(len(secret) // 2, 1)
    return any(secret[at : at + half] in text for at in range(len(secret) - half + 1))


def _glob_gives(glob: str, path: str) -> bool:
    wanted, steps = glob.split("/"), path.split("/")
    return (
        matches(glob, path) if "**" in wanted else len(wanted) == len(steps) and all(map(matches_name, wanted, steps))
    )


def _fits(pattern: str, steps: list[str], names: list[str]) -> bool:
    from fnmatch import fnmatchcase

    for each in alternatives(pattern):
        plain = each.removeprefix("./").removeprefix("**/").strip("/")
        if any(fnmatchcase(name, plain) for name in names):
            return True
        if "/" in plain and fnmatchcase("/".join(steps), "*/" + plain.replace("**/", "")):
            return True
    return False


def of_a_command(command: SimpleCommand) -> Search:
    git = Git(command) if command.name == "git" else None
    name, options = ("git", git) if git else search_options(command)
    given = options.values("-e", "--regexp")
    has_pattern = not (given or options.has("-f", "--file"))
    operands = options.operands[has_pattern:]
    is_deep = name != "grep" or options.has("-r", "-R", "--recursive") or options.value("-d") == "recurse"
    is_fed = bool(command.stdin.writers or command.stdin.path) and not git
    paths = [(git or command).path(each) for each in operands or ["."] * (is_deep and not (is_fed and name != "grep"))]
    search = Search(paths, _expression(given or options.operands[:has_pattern], command.name, options))
    search.is_deep, search.inverts = is_deep, options.has("-v", "--invert-match")
    search.only_matching = options.has("-o", "--only-matching")
    counts = [*options.values(*_CONTEXT), *(flag[1:] for flag in options.flags if flag[1:].isdigit())]
    search.context = max((int(each) if each.isdecimal() and len(each) < 6 else 99 for each in counts), default=0)
    globs = options.values("-g", "--glob", "--iglob", "--include")
    search.includes = [each for each in globs if each[:1] != "!"] + _of_types(options.values("-t", "--type"))
    search.excludes = [each[1:] for each in globs if each[:1] == "!"]
    search.excludes += options.values("--exclude", "--exclude-dir", "--ignore", "--ignore-dir")
    if git:
        search.excludes += [each[2:] for each in operands if each.startswith((":!", ":^"))]
        search.includes = [each for each in operands if each[:1] == "*"]
        search.paths = [git.path(each) for each in operands if each[:1] not in ":*"] or [git.directory]
        search.skips = {"ignored" if git.has("--untracked") else "untracked"}
        search.skips -= {"ignored", "untracked"} if git.has("--no-index", "--no-exclude-standard") else set()
    elif name != "grep" and command.name != "ack":
        wider = sum(arg.count("u") for arg in command.args if re.fullmatch(r"-[a-zA-Z]*u[a-zA-Z]*", arg))
        search.skips |= set() if wider or options.has("--no-ignore", "--no-ignore-vcs", "-U") else {"ignored"}
        search.skips |= set() if wider > (name == "rg") or options.has("--hidden", "-.") else {"hidden"}
    return search


def _of_types(types: list[str]) -> list[str]:
    return [f"*.{ending}" for each in types for ending in (each, *_TYPE_ENDINGS.get(each, "").split())]


def _expression(patterns: list[str], name: str, options: Options) -> str:
    if not patterns or not all(map(is_known, patterns)):
        return ""
    is_fixed = name == "fgrep" or options.has("-F", "--fixed-strings")
    is_basic = name in ("grep", "zgrep", "git") and not options.has("-E", "-P", "--extended-regexp", "--perl-regexp")
    parts = [part for each in patterns for part in each.split("\n")]
    whole = "|".join(f"(?:{re.escape(each) if is_fixed else _as_pythons(each, is_basic)})" for each in parts)
    whole = rf"(?<!\w)(?:{whole})(?!\w)" if options.has("-w", "--word-regexp") else whole
    ignores_case = name == "ag" or options.has("-i", "--ignore-case", "-S", "--smart-case") or "(?i)" in whole
    return "(?i)" * ignores_case + whole.replace("(?i)", "")


def _as_pythons(pattern: str, is_basic: bool) -> str:
    def part(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "[" and len(text) > 1:
            inside = text[1:-1].replace("\\", "\\\\") if is_basic else text[1:-1]
            inside = re.sub(r"\[:(\w+):\]|\[", lambda name: _CLASSES.get(name[1], r"\S") if name[1] else r"\[", inside)
            return f"[{inside}]"
        if text in (r"\<", r"\>"):
            return r"\b"
        is_special = is_basic and text[-1] in "(){}|+?"
        return (text[1] if len(text) == 2 else "\\" + text) if is_special else text

    return re.sub(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[(){}|+?]", part, pattern)


def of_a_tool(event: Event, cwd: str) -> Search | None:
    """None for one that prints no lines. Letter case never counts, since tools differ in that."""
    arguments = event.input if isinstance(event.input, dict) else {}
    texts = list(texts_of(arguments))
    said = dict(texts)
    if said.get("outputmode") in ("files_with_matches", "file_paths", "files_only", "count", "count_matches"):
        return None
    patterns = [text for key, text in texts if key in ("pattern", "query", "queries", "regex")]
    if not patterns or said.get("target") == "files":
        return None
    folders = [change.path for change in event.files if not is_glob(change.path)] or [cwd]
    either_way = "|".join(f"(?:{each.replace('(?i)', '')})|{re.escape(each)}" for each in patterns)
    search = Search([anchored(each, cwd) for each in folders], f"(?i){either_way}")
    globs = [text for key, text in texts if key in GLOB_KEYS and text.strip("*/")]
    search.includes = [each for each in globs if each[:1] != "!" and is_glob(each)]
    search.includes += _of_types([said["type"]] if said.get("type") else [])
    search.excludes = [each[1:] for each in globs if each[:1] == "!"]
    counts = (count for key, count in arguments.items() if "context" in key.lower() or key in _CONTEXT)
    search.context = max((count for count in counts if isinstance(count, int)), default=0)
    is_wider = any("ignored" in key.lower() and value is True for key, value in arguments.items())
    spoken = None if is_wider else dialect.find(event.agent)
    search.skips = set(spoken.tools.get(event.tool or "", {}).get("skips", []) if spoken else [])
    return search


def may_reach(search: Search, root: str) -> bool:
    return any(is_glob(path) or is_within(path, root) or is_within(root, path) for path in search.paths)
