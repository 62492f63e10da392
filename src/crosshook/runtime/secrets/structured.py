"""The scalars of YAML and TOML, each with the nearest key. The runtime has no library for either."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Settings = Iterator[tuple[str, str]]

_DOUBLE = r'"(?:\\.|[^"\\])*"'
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[ \t]*\n\s*|.)", re.S)
_ESCAPED = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029"))
_TOML = re.compile(
    r'''(?:#[^\n]*)|("""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|''' + _DOUBLE + r"""|'[^'\n]*'|[\w+:-]+)([ \t]*=)?""",
    re.S,
)
_QUOTED = rf"{_DOUBLE}|'(?:''|[^'])*'"
_YAML_LINE = re.compile(
    rf"""((?:[ \t]|-[ \t])*)(?:({_QUOTED}|[^\s#"'\[{{](?:[^\n:]|:(?=\S))*):(?=\s)[ \t]*)?(?:[&!]\S*[ \t]*){{0,2}}""",
    re.S,
)
_YAML_FLOW = re.compile(
    rf"""(?<!\S)(?:#|(?<!: )//)[^\n]*|([\[{{])|([\]}}])|"""
    rf"""({_QUOTED}|(?:[^\s,:\[\]{{}}]|(?<=\s):(?=[^\s,]))(?:[^\n,:#\[\]{{}}]|:(?=[^\s,])|(?<=\S)#)*)(\s*:)?""",
    re.S,
)


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        return "" if "\n" in code else chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(character, text)


def of_toml(text: str) -> Settings:
    name = ""
    for match in _TOML.finditer(re.sub(r"(?m)^\[\[?[\w.\"' -]+\]\]?[ \t]*$", "", text.replace("\r\n", "\n"))):
        if word := match[1]:
            width = 3 if len(word) > 5 and word[:3] in ('"""', "'''") else int(word[0] in "\"'")
            value = word[width : len(word) - width].removeprefix("\n")
            value = _unescaped(value) if word[0] == '"' else value
            name = value if match[2] else name
            yield from [] if match[2] else [(name, value)]


def _folded(text: str) -> str:
    """A line break is a space, unless an empty line follows."""
    return re.sub(r"(?<![ \t])[ \t]*\n\s*", lambda match: "\n" * (match[0].count("\n") - 1) or " ", text)


def _scalar(word: str) -> str:
    if word[:1] == '"':
        return _unescaped(_folded(re.sub(r"(\\\\)|\\\n[ \t]*", lambda match: match[1] or "", word[1:-1])))
    return _folded(word[1:-1]).replace("''", "'") if word[:1] == "'" else _folded(word.strip())


def of_yaml(text: str) -> Settings:
    """A block scalar comes without its last line break. An item such as `- NAME=value` is a setting too."""
    text, at, name = text.replace("\r\n", "\n") + "\n", 0, ""
    while at < len(text) and (line := _YAML_LINE.match(text, at)):
        name, at = _scalar(line[2]) if line[2] else name, line.end()
        depth = len(line[1]) if line[2] else max(line[1].rfind("-"), len(line[1]) - 2, 0)
        if text[at] in "[{":
            settings, at = _flow(text, at, name)
            yield from settings
        elif quoted := re.compile(_QUOTED, re.S).match(text, at):
            yield from _with_pairs(name, _scalar(quoted[0]))
            at = quoted.end()
        elif text[at] not in "#\n" and (rest := re.compile(rf"(.*)((?:\n+ {{{depth + 1}}}.*)*)").match(text, at)):
            yield from _with_pairs(name, _block(rest[1], rest[2]))
            at = rest.end()
        at = text.find("\n", at) + 1 or len(text)


def _block(first: str, more: str) -> str:
    if first[0] not in "|>":
        return _scalar(re.sub(r"(?<=\s)#.*", "", first + more))
    lines = more.split("\n")[1:]
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    body = "\n".join(line[margin:] for line in lines)
    return body if first[0] == "|" else _folded(body)


def _flow(text: str, at: int, name: str) -> tuple[list[tuple[str, str]], int]:
    found: list[tuple[str, str]] = []
    depth = 0
    for match in _YAML_FLOW.finditer(text, at):
        depth += bool(match[1]) - bool(match[2])
        if match[4]:
            name = _scalar(match[3])
        elif match[3]:
            found += _with_pairs(name, _scalar(match[3]))
        if not depth:
            return found, match.end()
    return found, len(text)


def _with_pairs(name: str, value: str) -> Settings:
    yield name, value
    yield from re.findall(r"(?m)^([A-Z][A-Z0-9_]+)=(\S+)$", value)
