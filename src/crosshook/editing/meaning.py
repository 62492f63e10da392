"""What a generated file says, apart from its layout, so that a formatter's rewrite is no edit."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshook.editing.document import parse_data
from crosshook.editing.ledger import fingerprint
from crosshook.errors import CrosshookError

if TYPE_CHECKING:
    from markdown_it.token import Token

_DATA = (".json", ".toml", ".yaml", ".yml")
_PROSE = (".md", ".mdc")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
# Formatters also rewrite the code in a fence, in these languages.
_FORMATTED = {"js", "javascript", "jsx", "ts", "typescript", "tsx", "css", "scss", "html", "graphql", "py", "python"}


def has_layout(path: Path) -> bool:
    return path.suffix.lower() in (*_DATA, *_PROSE)


def meaning(data: bytes, path: Path, *, ordered: bool = False) -> str:
    """A fingerprint that a change of layout keeps. Without `ordered`, so does sorting the keys."""
    said: Any = None
    try:
        if path.suffix.lower() in _PROSE:
            said = _document(data.decode("utf-8-sig").replace("\r\n", "\n"), path)
        elif path.suffix.lower() == ".json":
            said = json.loads(data.decode())  # strictly: a comment or a BOM can make an agent drop the file
        elif path.suffix.lower() in _DATA:
            said = parse_data(data, path)
        return fingerprint(data if said is None else json.dumps(said, default=str, sort_keys=not ordered).encode())
    except (CrosshookError, ValueError, TypeError, RecursionError):
        return fingerprint(data)


def prose(text: str) -> list[Any]:
    """Markdown as its reader sees it."""
    from markdown_it import MarkdownIt

    found: list[Any] = []
    for piece in _pieces(MarkdownIt().enable(["table", "strikethrough"]).parse(text)):
        if isinstance(piece, str) and found and isinstance(found[-1], str):
            found[-1] += piece
        else:
            found.append(piece)
    return [piece.split() if isinstance(piece, str) else piece for piece in found if piece]


def _document(text: str, path: Path) -> list[Any]:
    front = _FRONT_MATTER.match(text)
    if front is None:
        return prose(text)
    if path.suffix.lower() == ".mdc":  # not YAML: quotes would become part of a glob
        return [front[1].split(), prose(text[front.end() :])]
    return [parse_data(front[1].encode(), path.with_suffix(".yaml")), prose(text[front.end() :])]


def _pieces(tokens: Iterable[Token]) -> Iterator[Any]:
    for token in tokens:
        if token.type == "inline":
            yield from _pieces(token.children or ())
        elif token.type in ("text", "softbreak"):
            yield " " if token.type == "softbreak" else token.content
        elif token.type in ("fence", "code_block"):
            yield ("code", token.info.strip(), _code(token.content, token.info.strip().lower()))
        else:
            yield (token.tag, token.nesting, token.attrs, token.content.split())


def _code(code: str, language: str) -> Any:
    if f".{language}" in _DATA:
        return meaning(code.encode(), Path(f"code.{language}"))
    if language in _FORMATTED:
        return re.findall(r"\w+|[^\s\w;,()]", code.replace("'", '"'))
    return [line.rstrip() for line in code.splitlines()]
