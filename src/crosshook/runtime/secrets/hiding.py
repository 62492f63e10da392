"""Takes secrets out of a tool's output. The model works from that, so code, placeholders and words must stay."""

from __future__ import annotations

from crosshook.runtime.secrets import in_text, labels, likeness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.secrets.known import Known

_LABEL_HINTS: tuple[str, ...] = ("token", "secret", "passw", "passphrase", "credential", "authorization")
_LABEL_HINTS += tuple(
    word + after for word in ("key", "pass", "pwd", "pw", "auth", "jwt", "salt", "_pat") for after in "=: \"'\\_]"
)
_SETTING = (
    r"""(?<![\w.-])([\w.-]{2,80})\\?["'\]]{0,2}[ \t]{0,40}(=>|:=|[=:])[ \t]{0,40}(\\?["'`])?"""
    r"""(?:(?:Bearer|Basic|Token|token) )?(?=((?:[^\s"'`\\]){8,4096}))"""
)
_ADDRESS = r"""://([^\s/:"'<>]{0,256}):([^\s/"'`<>]{1,256})@([\w.-]{1,256})"""


def hidden(text: str, known: Known) -> str:
    return in_text.without(text, spans(text, known))


def spans(text: str, known: Known) -> list[tuple[int, int]]:
    lowered = text.lower()
    formats = [(each.start, each.end) for each in in_text.of_known_formats(text, lowered)]
    found = [(start, end) for start, end in formats if _is_real(text[start:end])]
    found += _in_addresses(text) if "://" in text and "@" in text else []
    found += _labelled(text) if any(map(lowered.__contains__, _LABEL_HINTS)) else []
    return found + known.spans(text)


def spans_in_a_file(path: str, text: str, known: Known) -> list[tuple[int, int]]:
    """In an ordinary file only a real value counts."""
    return spans(text, known) if path in known.files else known.spans(text)


def _is_real(key: str) -> bool:
    if key.startswith("-----"):
        return likeness.has_a_random_word(key.replace("\\n", " "))
    is_in_words = key.replace("_", "").replace("-", "").isalpha() and not likeness.is_random(key)
    return not (is_in_words or likeness.is_made_up(key))


def _in_addresses(text: str) -> Iterator[tuple[int, int]]:
    import re

    for match in re.finditer(_ADDRESS, text):
        user, password, host = match.groups()
        if password != user and "example" not in host and likeness.is_chosen(password, shortest=6):
            yield match.span(2)


def _labelled(text: str) -> Iterator[tuple[int, int]]:
    import re

    for match in re.finditer(_SETTING, text):
        name, _, quote, value = match.groups()
        if not (marked := labels.marks(name)) or (marked != labels.YES and not name.isupper()):
            continue
        is_an_assignment = name.isupper() and text[match.end(1) : match.start(4)] == f"={quote or ''}"
        if not quote:
            lead = text[match.start() - 1 : match.start()]
            value = (
                value.rstrip(",;.")
                if is_an_assignment and lead not in ("?", "&", ";")
                else re.split("[&;,)}]", value)[0]
            )
        if (
            "://" in value
            or "::" in value
            or not likeness.BRACKETS.isdisjoint(value)
            or not likeness.is_plausible(value)
        ):
            continue
        is_a_name = not quote and not is_an_assignment and "." in value and value.partition(".")[0].isalpha()
        is_random = likeness.is_random(value) and not is_a_name
        if is_random or (is_an_assignment and marked == labels.YES and likeness.is_chosen(value, shortest=8)):
            yield match.start(4), match.start(4) + len(value)
