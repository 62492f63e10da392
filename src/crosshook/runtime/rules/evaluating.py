"""Whether a call meets a rule, by every route that `effects` knows.

What tightens, such as a deny's subject, is read as widely as it may be meant, and a doubt counts against the call.
What loosens, such as its `except`, counts only where it surely holds.
"""

from __future__ import annotations

import os

from crosshook.runtime.effects import unhooked
from crosshook.runtime.effects.shell.model import shown
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.matching.commands import (
    command_matches,
    has_in_order,
    matches_past_options,
    readings,
    split_commands,
    text_matches,
)
from crosshook.runtime.matching.globs import alternatives, wildcard
from crosshook.runtime.matching.spelling import anchored, on_disk
from crosshook.runtime.rules.records import host_keys, name_of, path_keys, shell_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.effects.call_effects import Effects
    from crosshook.runtime.effects.shell.model import SimpleCommand
    from crosshook.runtime.matching.paths import PathList
    from crosshook.runtime.rules.records import CompiledRule, RuleSet

    # A rule that the call meets, the words for what meets it, and the command that does.
    Breach = tuple[CompiledRule, str, "SimpleCommand | None"]

_STRICTEST_FIRST = ("deny", "ask", "warn", "rewrite", "approve")
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
SEARCHING = "A search that does not leave out"


def breaches(rules: RuleSet, effects: Effects) -> list[Breach]:
    """Each rule that the call meets, once, the strictest first."""
    found: dict[int, Breach] = {}
    finders = {"shell": run, "write": _written, "read": _read, "fetch": _fetched, "mcp": _called, "prompt": _said}
    for subject, find in finders.items():
        for breach in find(rules, effects) if rules.has(subject) else ():
            found.setdefault(breach[0]["at"], breach)
    return sorted(found.values(), key=lambda breach: _STRICTEST_FIRST.index(breach[0]["action"]))


def doubt(rules: RuleSet, effects: Effects, unhooked_tools: str | None) -> tuple[str, str] | None:
    """What would get past the rules unseen: its name, and the reason to ask."""
    if effects.problem and rules.any_with(("deny", "ask"), ("shell", "read", "write", "fetch", "needs")):
        return "unreadable", f"The rules cannot be checked against this command: {effects.problem}."
    if rule := next(_past_a_limit(rules, effects), None):
        reason = "This command names too many files, folders or numbers to check them all. Name less at a time."
        return name_of(rule), f"crosshook rule [{name_of(rule)}]: {reason}"
    route = None if unhooked_tools == "allow" else unhooked.opened_route(effects.event, effects.commands)
    if route and rules.any_with(("deny",), ("shell", "read", "write", "fetch", "mcp")):
        return "unhooked", f"`{route}` {unhooked.HARM}, so the rules would not hold. Instead: {unhooked.INSTEAD}."
    return None


def _past_a_limit(rules: RuleSet, effects: Effects) -> Iterator[CompiledRule]:
    """Those that might apply to what was not followed. `breaches` has searched the disk by now."""
    skips_numbers = any(walk.skips_numbers for walk in effects.walks)
    for subject in ("shell", "read", "write") if skips_numbers or any(effects.unsearched.values()) else ():
        for rule in (rule for rule in rules.under(subject) if rule["action"] in ("deny", "ask")):
            left = dict.fromkeys(effects.unsearched.get(subject, ()))
            if (
                left and any(path_list(rule, "patterns", rules.base, effects).may_list_below(*each) for each in left)
            ) or (skips_numbers and _may_name_a_number(rule, effects)):
                yield rule


def _may_name_a_number(rule: CompiledRule, effects: Effects) -> bool:
    """Whether it would meet the call if some number in it were another."""
    given = {"shell": lambda: list(map(str, effects.run)), "read": effects.read, "write": effects.written}
    texts = [_without_numbers(text) for text in given[rule["subject"]]()]
    numbered = [_without_numbers(each).strip("/ *") for each in rule["patterns"] if any(map(str.isdigit, each))]
    return any(wildcard(f"*{pattern}*", text) for pattern in numbered for text in texts)


def _without_numbers(text: str) -> str:
    return text.translate(dict.fromkeys(b"0123456789"))


def holds(
    rule: CompiledRule,
    base: str,
    effects: Effects,
    command: SimpleCommand | None = None,
    path: str | None = None,
    *,
    surely: bool = False,
) -> bool:
    """Whether `paths` and `branch` may hold for a command, a file, or else the call. An approval needs them to."""
    approves = rule["action"] == "approve"
    surely = surely or approves
    some = all if approves else any
    if "paths" in rule:
        listed = path_list(rule, "paths", base, effects)
        places = [path] if path else effects.places_of(command) if command else effects.places()
        if surely and any(effects.with_root(place) != place for place in places):
            return False
        named = some(
            any(map(listed.lists, effects.spellings(p))) and (not surely or effects.is_certain(p)) for p in places
        )
        if not named and (path or surely or not effects.may_reach(listed, command)):
            return False
    if "branch" not in rule:
        return True
    from crosshook.runtime.effects.branches import is_among, possible_branches

    return (all if surely else any)(
        is_among(branch, rule["branch"], surely=surely)
        for branch in possible_branches(effects, command, path) or ["HEAD"]
    )


def _tightens(rule: CompiledRule, key: str) -> bool:
    if rule["action"] == "rewrite":
        return key == "paths"
    return (rule["action"] == "approve") == (key in ("exceptions", "unchanged"))


def path_list(rule: CompiledRule, key: str, base: str, effects: Effects) -> PathList:
    """A rule's `patterns`, `exceptions` or `paths`."""
    patterns: list[str] = rule.get(key, [])  # type: ignore[assignment]
    further, gitignore = _tightens(rule, key), rule.get("gitignore", False)
    known = ("path list", base, further, gitignore, *patterns)
    if known not in effects.memo:
        from crosshook.runtime.matching.paths import PathList

        lines = patterns if further else [each for pattern in patterns for each in alternatives(pattern)]
        twin = effects.checkouts.twin
        effects.memo[known] = PathList(lines, base, effects.home, gitignore=gitignore, further=further, twin=twin)
    found: PathList = effects.memo[known]
    return found


def file_meets(rule: CompiledRule, path: str, base: str, effects: Effects) -> bool:
    spellings = effects.spellings(path)
    if not any(map(path_list(rule, "patterns", base, effects).lists, spellings)):
        return False
    # A link that is named like an exception does not excuse the file that it leads to.
    may_excuse = "exceptions" in rule and (rule["action"] == "approve" or effects.is_certain(path))
    if may_excuse and path_list(rule, "exceptions", base, effects).lists(spellings[-1]):
        return False
    as_wanted = "exists" not in rule or not effects.is_certain(path) or rule["exists"] == os.path.lexists(on_disk(path))
    return as_wanted and holds(rule, base, effects, path=path)


def command_patterns(rule: CompiledRule, key: str = "patterns") -> list[str]:
    patterns: list[str] = rule.get(key, [])  # type: ignore[assignment]
    return [each for pattern in patterns for each in readings(pattern)] if _tightens(rule, key) else patterns


def command_meets(rule: CompiledRule, argv: list[str], key: str = "patterns") -> bool:
    """For patterns of one command."""
    surely = not _tightens(rule, key) and key == "exceptions" and rule["action"] != "rewrite"
    among = any(
        command_matches(words, argv, surely=surely) or (_tightens(rule, key) and matches_past_options(words, argv))
        for words in (split_commands(pattern)[0] for pattern in command_patterns(rule, key))
    )
    return among and (key == "exceptions" or not command_meets(rule, argv, "exceptions"))


def words_of(command: SimpleCommand) -> list[str]:
    return [shown(word) for word in command.argv]


def expanded_words(pattern: str, home: str) -> list[str]:
    """The first command of one of the guard's patterns, as a shell would expand it."""
    return next(map(words_of, walk(pattern, None, {"HOME": home}, "bash").commands), [])


def run(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    """The shell rules, each once for every command that meets it."""
    lines = effects.command_lines()
    for rule in rules.under("shell", [key for argv, _ in lines for key in shell_keys(argv)]):
        if not rule["patterns"] and effects.event.kind == "shell":
            yield rule, "Running a command", None
        left = [line for line in lines if not command_meets(rule, line[0], "exceptions")]
        for pattern in command_patterns(rule) if left else ():
            yield from _running(rule, pattern, left, rules.base, effects)


def _running(
    rule: CompiledRule, pattern: str, lines: list[tuple[list[str], SimpleCommand]], base: str, effects: Effects
) -> Iterator[Breach]:
    """A pattern of several commands applies when all of them run, in that order."""
    in_order = rule.get("in_order")
    wanted = [expanded_words(pattern, effects.home)] if in_order else split_commands(pattern)
    met: list[SimpleCommand] = []
    is_text = rule.get("as_written") and len(wanted) > 1
    for argv, command in () if is_text else lines:
        words = wanted[len(met)]
        same = has_in_order(words, argv) if in_order else _is_run(words, argv, command, effects.home)
        if same and holds(rule, base, effects, command):
            met.append(command)
        if len(met) == len(wanted):
            yield rule, "Running " + " then ".join(f"`{each}`" for each in met), command
            met = []
    meets_the_text = wildcard(pattern, effects.text.strip()) if is_text else text_matches(pattern, effects.text)
    if not in_order and meets_the_text and holds(rule, base, effects):
        yield rule, f"Running `{effects.text}`", None


def _is_run(words: list[str], argv: list[str], command: SimpleCommand, home: str) -> bool:
    """As it stands, or as the shell would take it: with `~` for the home folder, and variables set in front."""
    count = next(
        (at for at, word in enumerate(words) if not word.partition("=")[0].isidentifier() or "=" not in word), 0
    )
    settings = (word.partition("=") for word in words[:count])
    meant = [home + word[1:] if word == "~" or word.startswith("~/") else word for word in words[count:]]
    if command_matches(words, argv) or matches_past_options(words, argv):
        return True
    is_set = all(name in command.env and wildcard(value, shown(command.env[name])) for name, _, value in settings)
    return meant != words and is_set and command_matches(meant, argv)


def files(group: str, paths: list[str], rules: RuleSet, effects: Effects) -> Iterator[tuple[CompiledRule, str]]:
    for path in paths:
        for rule in rules.under(group, path_keys(effects.spellings(path))):
            if file_meets(rule, path, rules.base, effects):
                yield rule, path


def _read(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    for rule, path in files("read", effects.read(), rules, effects):
        yield rule, f"Reading {path.removeprefix(rules.base + '/')}", None
    for search in _searches(effects):
        from crosshook.runtime.rules.searched_files import printed_from

        unmet = {rule["at"]: rule for rule in rules.under("read") if rule["action"] != "approve"}
        lists = [path_list(rule, "patterns", rules.base, effects) for rule in unmet.values()]
        for path in printed_from(search, lists, effects):
            for rule, _ in files("read", [path], rules, effects):
                if unmet.pop(rule["at"], None):
                    yield rule, f"{SEARCHING} {path.removeprefix(rules.base + '/')}", None
            if not unmet:
                break


def _searches(effects: Effects) -> list[SimpleCommand | None]:
    """None stands for the agent's own search tool."""
    if effects.event.kind == "search":
        return [None]
    return [
        each for each in effects.commands if each.name in _SEARCHERS or (each.name == "git" and "grep" in each.args)
    ]


def _written(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    def lists() -> list[PathList]:
        whole_files = (rule for rule in rules.under("write") if "content" not in rule)
        return [path_list(rule, "patterns", rules.base, effects) for rule in whole_files]

    for rule, path in files("write", effects.written() + effects.taken_along(lists), rules, effects):
        name = path.removeprefix(rules.base + "/")
        if "content" not in rule:
            yield rule, f"Changing {'the existing ' if rule.get('exists') else ''}{name}", None
        elif found := _added(rule, path, rules.base, effects):
            yield rule, f"Writing {found} to {name}", None


def _added(rule: CompiledRule, path: str, base: str, effects: Effects) -> str | None:
    """An edit that only carries a match along, in the text around its change, adds none."""
    from crosshook.runtime.rules.expressions import new_match

    event, expression = effects.event, rule["content"]
    changes = [each for each in event.files if anchored(each.new_path or each.path, effects.cwd) == path]
    texts = [(edit.old, edit.new) for change in changes for edit in change.edits]
    texts += [("", change.content or "") for change in changes if not change.edits]
    if not changes and event.kind == "shell":  # a glob or a one-liner names the file
        in_code = any(access.target == path and access.words for access in effects.accesses)
        texts = [("", (event.command if in_code else event.content) or "")]
    if event.kind == "shell" and (sources := _copied_to(path, effects)):
        from crosshook.runtime.secrets.real_values import text_of

        moved = {anchored(each.path, effects.cwd) for each in changes if each.action == "rename"}
        texts += [
            (text_of(path) * replaces, text_of(source))
            for source, replaces in sources
            if not (source in moved and file_meets(rule, source, base, effects))  # the match was under the rule already
        ]
    return next(filter(None, (new_match(expression, new, old, effects.memo) for old, new in texts if new)), None)


def _copied_to(path: str, effects: Effects) -> list[tuple[str, bool]]:
    """Each file whose text the call puts there, and whether that replaces the text that is there."""
    made = (each for each in effects.accesses if each.action == "made" and each.command and not each.command.remote)
    copies = (each.target for each in made if each.command and each.command.name in ("cp", "mv", "ditto"))
    streams = (each for each in effects.redirections if each.path == path and each.mode != "<" and not each.remote)
    readers = ((each, stream.mode == ">") for stream in streams for each in stream.writers if each.name == "cat")
    return [
        *((source, True) for target, sources in copies if target == path for source in sources),
        *((each.path(arg), replaces) for each, replaces in readers for arg in each.args),
    ]


def _fetched(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    for url in effects.fetched():
        from crosshook.runtime.matching.remote import host_matches, hosts_of

        for rule in rules.under("fetch", host_keys(hosts_of(url))):
            named = any(pattern == "*" or host_matches(pattern, url) for pattern in rule["patterns"])
            excepted = any(host_matches(pattern, url, surely=True) for pattern in rule.get("exceptions", ()))
            if named and not excepted and holds(rule, rules.base, effects):
                yield rule, f"Fetching {url or 'from the web'}", None


def _called(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    event = effects.event
    for rule in rules.under("mcp") if event.kind == "mcp" else ():
        from crosshook.runtime.matching.remote import is_tool, tool_matches

        named = any(each == "*" or tool_matches(each, event.mcp_server, event.mcp_tool) for each in rule["patterns"])
        excepted = any(is_tool(each, event.mcp_server, event.mcp_tool) for each in rule.get("exceptions", ()))
        if named and not excepted and holds(rule, rules.base, effects):
            yield rule, f"Calling {event.tool}", None


def _said(rules: RuleSet, effects: Effects) -> Iterator[Breach]:
    from crosshook.runtime.rules.expressions import is_found, new_match

    text = effects.event.prompt or ""
    for rule in rules.under("prompt") if text else ():
        found = next(filter(None, (new_match(each, text, "", effects.memo) for each in rule["patterns"])), None)
        excepted = found and any(is_found(each, text, effects.memo) for each in rule.get("exceptions", ()))
        if found and not excepted and holds(rule, rules.base, effects):
            yield rule, f"A prompt with {found}", None
