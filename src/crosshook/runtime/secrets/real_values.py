"""Which settings are secrets, and where such a value stands in a text."""

from __future__ import annotations

import os

from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.secrets import files, in_text, labels, likeness, settings
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

MAX_FILE_BYTES = 1 << 20
_KEY_LINE = 60
_LONG = 16  # a shorter value counts only as a whole word
_IDENTIFIERS = ("id", "sha", "hash", "commit", "digest", "version", "address", "sid", "uuid", "checksum", "fingerprint")
_BETWEEN = " \t\"'`=:\\"


class Value:
    """`source` is its file, or None for the environment. One that is not `distinctive` counts only beside its name."""

    __slots__ = ("distinctive", "name", "source", "text")

    def __init__(self, name: str, text: str, source: str | None, distinctive: bool) -> None:
        self.name, self.text, self.source, self.distinctive = name, text, source, distinctive

    def places_in(self, text: str) -> Iterator[tuple[int, int]]:
        for form in self._forms() if len(self.text) <= len(text) else ():
            end = 0
            while (start := text.find(form, end)) >= 0:
                end = start + len(form)
                if self._counts(text[max(start - 200, 0) : start], text[end : end + 1]):
                    yield start, end

    def _counts(self, before: str, after: str) -> bool:
        is_after_an_escape = before[-2:-1] == "\\" or before[-3:-2] == "%" or before[-2:] == "-p"
        is_after_a_colour = before[-1:] == "m" and "\x1b[" in before[-12:]
        is_whole = not after.isalnum() and (not before[-1:].isalnum() or is_after_an_escape or is_after_a_colour)
        if self.distinctive:
            return is_whole or len(self.text) >= _LONG
        lead = before.rstrip(_BETWEEN)
        is_named = (
            bool(self.name) and lead.lower().endswith(self.name.lower()) and bool({*before[len(lead) :]} & {*"=:"})
        )
        return is_whole and (is_named or (before[-1:] == ":" and after == "@"))

    def _forms(self) -> Iterable[str]:
        """As it is, and as JSON, a shell, an address and base64 would have it."""
        text = self.text
        forms = [text]
        if not self.name and len(text) >= _KEY_LINE:  # a repo of test keys has thousands
            return forms
        if not text.isalnum():
            escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            coded = (c if c.isalnum() or c in "-._~" else "%" + "%".join(map("{:02X}".format, _bytes(c))) for c in text)
            forms += [escaped, escaped.replace("$", "\\$"), text.replace("'", "'\\''"), "".join(coded)]
        if self.distinctive:
            from binascii import b2a_base64

            forms += [b2a_base64(_bytes(text + ending), newline=False).decode() for ending in ("", "\n")]
        return dict.fromkeys(forms)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def of_the_environment(pairs: Iterable[tuple[str, str]]) -> Iterator[Value]:
    """Much there is random and no secret, so a value needs a name or a format that says so."""
    for name, value in pairs:
        yield from (Value(name, each, None, likeness.is_distinctive(each)) for each in _secrets(name, value, False))


def of_a_file(path: str, root: str, held: bytes | None = None) -> Iterator[Value]:
    """`held` is what it held at some earlier time."""
    text, lowered = text_of(path) if held is None else saved_text(held[:MAX_FILE_BYTES]), path.lower()
    name = lowered.rpartition("/")[2]
    # A file that is only named like one, such as a translation's account.json, gives no more than its random values.
    is_sure = files.is_for_secrets(lowered) or not files.may_hold_secrets(path)
    pairs = [] if text.startswith("-----BEGIN") else list(settings.read(name, text))
    found = [(key, each) for key, value in pairs for each in _secrets(key, value, is_sure)]
    found += [("", each) for each in _bare_lines(text)] if is_sure or "PRIVATE KEY" in text else []
    if name.startswith(("secret", "credential")) and is_sure:  # there a name such as `stripe` says enough
        found += [
            (key, value) for key, value in pairs if labels.may_mark(key) and likeness.is_chosen(value, shortest=8)
        ]
    if is_sure and "#" in text:  # an old one may still work
        comments = "\n".join(line.lstrip("# ") for line in text.splitlines() if line[:1] == "#")
        old = ((key, each) for key, value in settings.of_dotenv(comments) for each in _secrets(key, value, False))
        found += [(key, each) for key, each in old if likeness.is_chosen(each, shortest=8)]
    ordinary = {os.path.basename(root), *(value for key, value in pairs if not labels.marks(key))}
    for key, each in dict.fromkeys(found):
        is_random, is_its_own = likeness.is_random(each), each not in ordinary or not labels.marks(key)
        if is_sure or is_random:
            yield Value(key, each, path, likeness.is_distinctive(each) and (is_random or is_its_own))


def text_of(path: str) -> str:
    """Its start. A pipe is not opened: that may ask a password manager for the secrets."""
    try:
        if not os.path.isfile(on_disk(path)):
            return ""
        with open(on_disk(path), "rb") as file:
            return saved_text(file.read(MAX_FILE_BYTES))
    except OSError:
        return ""


def _secrets(name: str, value: str, is_in_a_secret_file: bool) -> list[str]:
    value, marked = value.strip(), labels.marks(name)
    if "://" in value and "\n" not in value:
        return _in_an_address(value, marked == labels.YES)
    if "\n" in value or "\\n" in value[:80]:
        lines = _bare_lines(value.replace("\\n", "\n")) if marked or "PRIVATE KEY" in value else []
        return lines or [value] * (marked == labels.YES and likeness.is_plausible(value))
    if marked == labels.YES or (marked and likeness.is_random(value)):
        is_a_number = value.isdigit() and len(value) < 6
        password = value.partition("@tcp(")[0].partition(":")[2] * ("@tcp(" in value)  # as Go's drivers write it
        value = password or value.removeprefix("base64:")
        return [value] * (likeness.is_plausible(value) and not is_a_number)
    words = labels.words_of(name)
    if {"public", "publishable", "anon"} & {*words} or likeness.is_a_path(value):
        return []
    may_be_any = is_in_a_secret_file and " " not in value and "".join(words[-1:]) not in _IDENTIFIERS
    if may_be_any and likeness.has_a_random_word(value) and likeness.is_plausible(value):
        return [value]
    found = (value[each.start : each.end] for each in in_text.find(value))
    return [each for each in found if likeness.is_plausible(each)]


def _in_an_address(address: str, is_marked: bool) -> list[str]:
    login, at, rest = address.partition("://")[2].rpartition("@")
    user, colon, password = login.partition(":") if at and "?" not in login.partition(":")[0] else ("", "", "")
    parts = [password] if colon and password != user else [user] * likeness.is_random(user)
    if "%" in password:
        from urllib.parse import unquote

        parts.append(unquote(password))
    path, _, query = rest.partition("?")
    pairs = (pair.partition("=") for pair in (query or path).replace(";", "&").split("&"))
    parts += [value for key, _, value in pairs if labels.marks(key) or key == "sig"]
    parts += [step for step in path.split("/")[1:] if is_marked and len(step) >= 20 and likeness.is_random(step)]
    return [each for each in parts if likeness.is_plausible(each)]


def _bare_lines(text: str) -> list[str]:
    """Those of a key, or of a file that is one token. A certificate's and a public key's are no secret."""
    found, is_public = [], False
    for line in map(str.strip, text.splitlines()):
        if line.startswith("-----"):
            is_public = line.startswith("-----BEGIN") and "PRIVATE" not in line
        elif "://" in line and "=" not in line.partition("://")[0]:
            found += _in_an_address(line, False)
        elif not is_public and len(line) >= 20 and not {*" =:#\ufffd"} & {*line.rstrip("=")}:
            found += [line.rstrip("=")] * (len(line) >= 40 or likeness.is_random(line))
    return found
