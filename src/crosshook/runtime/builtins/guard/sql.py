"""Tells whether SQL destroys data. Words in strings, comments and function bodies are not statements."""

import re

from crosshook.runtime.effects.shell.options import names

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*[\\.#][^\n]*"""  # comments, and the client's own commands
    r"""|('[^']*'?|"[^"]*"?|`[^`]*`?|\$(\w{0,63})\$.*?(?:\$\2\$|\Z)|\w+|[();=])""",
    re.DOTALL | re.MULTILINE,
)
_STARTERS = ("BEGIN", "THEN", "LOOP", "ELSE", "GO")  # a statement may follow these with no semicolon
_DROPPED_WITHOUT_DATA = ("CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "IDENTITY")
_DROPPABLE = names(
    "TABLE TABLES DATABASE SCHEMA KEYSPACE VIEW MATERIALIZED INDEX SEQUENCE TYPE DOMAIN FUNCTION PROCEDURE TRIGGER "
    "EXTENSION USER ROLE OWNED POLICY TEMPORARY FOREIGN TABLESPACE PUBLICATION SUBSCRIPTION EVENT RULE DICTIONARY"
)
_TEMPORARY = (["CREATE", "TEMP", "TABLE"], ["CREATE", "TEMPORARY", "TABLE"])
_ALWAYS = (["TRUE"], ["1"], ["1", "=", "1"])


def destroys_data(text: str) -> bool:
    statements: list[list[str]] = [[]]
    for token, _ in _TOKEN.findall(text):
        if token == ";" or (token.upper() in _STARTERS and statements[-1][:1] in ([], ["IF"], ["FOR"], ["DECLARE"])):
            statements.append([])
        elif token.startswith("$") and statements[-1] == ["DO"]:
            if destroys_data(token[token.index("$", 1) + 1 :].replace("$", " ")):
                return True
        elif token:
            statements[-1].append(token.upper())
    statements = list(filter(None, statements))
    temporary = [words[3:4] for words in statements if words[:3] in _TEMPORARY]
    lasting = (words for words in statements if len(words) > 1 and not _is_only_about(words, temporary))
    return any(map(_is_destructive, lasting))


def _is_only_about(words: list[str], tables: list[list[str]]) -> bool:
    return (
        words[0] != "WITH" and [word for word in words[1:] if word not in ("TABLE", "IF", "EXISTS", "FROM")] in tables
    )


def _is_destructive(words: list[str]) -> bool:
    first = words[0]
    if first == "DROP":
        return words[1] in _DROPPABLE
    if first == "TRUNCATE":
        return words[1] != "("
    if first == "ALTER":
        return any(word == "DROP" and after not in _DROPPED_WITHOUT_DATA for word, after in zip(words, words[1:]))
    if first in ("DELETE", "UPDATE", "WITH") or (first == "EXPLAIN" and "ANALYZE" in words[:3]):
        return any(map(_changes_every_row, _levels(words)))
    return False


def _levels(words: list[str]) -> list[list[str]]:
    """The statement and each bracketed part of it, apart: a subquery's WHERE does not limit the statement."""
    unclosed: list[list[str]] = [[]]
    closed = []
    for word in words:
        if word == "(":
            unclosed[-1].append(word)
            unclosed.append([])
        elif word == ")" and len(unclosed) > 1:
            closed.append(unclosed.pop())
        else:
            unclosed[-1].append(word)
    return closed + unclosed


def _changes_every_row(words: list[str]) -> bool:
    if "INSERT" in words or "MERGE" in words or not ("DELETE" in words or ("UPDATE" in words and "SET" in words)):
        return False
    return "WHERE" not in words or words[words.index("WHERE") + 1 :] in _ALWAYS
