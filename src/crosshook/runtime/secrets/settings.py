"""The names and values in a file of settings. A line that cannot be read is passed over, and the rest still count."""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Settings = Iterator[tuple[str, str]]

_ESCAPES = dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v"))


def read(name: str, text: str) -> Settings:
    """By the file's name, in lower case."""
    suffix = name.rpartition(".")[2]
    if suffix == "json" or (text.lstrip()[:1] == "{" and suffix not in ("yaml", "yml")):
        return of_json(text)
    if suffix in ("yaml", "yml", "toml", "tfvars"):
        from crosshook.runtime.secrets import structured

        return structured.of_yaml(text) if suffix[0] == "y" else structured.of_toml(text)
    if name.endswith("netrc"):
        words = text.split()
        return (pair for pair in zip(words, words[1:]) if pair[0] == "password")
    if name == ".pgpass":
        return (("password", line.split(":", 4)[4]) for line in text.splitlines() if line.count(":") > 3)
    return of_dotenv(text)


def of_json(text: str) -> Settings:
    try:
        waiting = [("", fastjson.loads(text))]
    except ValueError:  # with comments, or a comma too many
        from crosshook.runtime.secrets.structured import of_yaml

        yield from of_yaml(text)
        return
    for name, value in waiting:
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(name, each) for each in value]
        elif isinstance(value, (str, int)) and not isinstance(value, bool):
            yield name, str(value)


def of_dotenv(text: str) -> Settings:
    """Also for INI files, `.npmrc` and a shell's exports. `${NAME}` stays: that value has a line of its own."""
    text, at = text.replace("\r\n", "\n").replace("\r", "\n") + "\n", 0
    while at < len(text):
        end = text.index("\n", at)
        line = text[at:end]
        name, equals, rest = line.partition("=")
        value, words = rest.strip(), name.replace("'", " ").split()
        start, at = end - len(rest.lstrip()), end + 1
        if not equals or not words or "#" in name:
            continue
        if value[:1] in ("'", '"', "`") and (quoted := _quoted(text, start)):
            value, at = quoted[0], text.index("\n", quoted[1]) + 1
        else:
            value = rest.replace("\t#", " #").partition(" #")[0].strip()
        yield words[-1], value


def _quoted(text: str, start: int) -> tuple[str, int] | None:
    """Its value, and where it ends."""
    quote, pieces, at = text[start], list[str](), start + 1
    escapes = _ESCAPES if quote == '"' else {"\\": "\\", quote: quote}
    while (end := text.find(quote, at)) >= 0:
        slash = text.find("\\", at, end)
        if slash < 0:
            return "".join(pieces) + text[at:end], end
        pieces += [text[at:slash], escapes.get(text[slash + 1], text[slash : slash + 2])]
        at = slash + 2
    return None
