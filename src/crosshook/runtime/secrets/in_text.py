"""Finds credentials in text by their shape, or by the name they are given.

Each pattern has a hint that must occur first, so ordinary text never imports `re`. Every repeat is bounded or starts
at a word's edge, which keeps the time linear.
"""

from __future__ import annotations

from crosshook.runtime.secrets import REDACTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol

    class Spotter(Protocol):
        def spans(self, text: str) -> list[tuple[int, int]]: ...


_LONGEST_EXCERPT = 200

_EDGE = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"  # also after an escape such as \n or %3D
_VALUE = r"""(?:"([^"\n]{1,4096})"|'([^'\n]{1,4096})'|((?:[^\s"'\\;&|,)}]|,(?=\w))+))"""
_LABELS = "token secret password passwd passphrase api_key apikey api-key credentials _pwd _pass -pass .pass _auth"
_NAMES = (*_LABELS.split(), "credential")
_NAMES += tuple(
    f"{kind}{gap}key" for kind in ("access", "private", "secret", "auth", "master", "signing") for gap in ("", "-", "_")
)
_LABEL = "|".join(name.replace(".", "[.]") for name in _NAMES)
_KEYED = rf"(?i:{_LABEL}|(?<=_)key|(?<![a-z])(?:pass|pwd))"
_CAPITAL_HINTS = ("token_", "secret_", "pass=", "pass_", "password_", "_key")

# (kind, lower-case hints, pattern). The secret is the last group that matched, or else the whole match.
_FORMATS = (
    (
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[^-]+|-(?!----))*(?:-----END [A-Z ]{1,40}-----)?",
    ),
    ("AWS access key", ("akia", "asia"), r"(?:(?<![A-Z0-9])|(?<=%[0-9A-F]{2}))(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _EDGE + r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", ("github_pat_",), _EDGE + r"github_pat_\w{22,}"),
    ("GitLab token", ("glpat-",), _EDGE + r"glpat-[\w-]{20,}"),
    ("API key", ("sk-",), _EDGE + r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), _EDGE + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("Slack token", ("xox", "xapp-"), _EDGE + r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    ("Discord webhook", ("/api/webhooks/",), r"/api/webhooks/\d{5,24}/([\w-]{20,})"),
    ("Teams webhook", ("/webhookb2/",), r"/webhookb2/([\w@/-]{20,})"),
    ("Google key", ("aiza", "ya29."), _EDGE + r"(?:AIza[\w-]{35}|ya29\.[\w-]{20,})"),
    ("npm token", ("npm_",), _EDGE + r"npm_[A-Za-z0-9]{36}"),
    ("PyPI token", ("pypi-",), _EDGE + r"pypi-AgE[\w-]{30,}"),
    ("Hugging Face token", ("hf_",), _EDGE + r"hf_[A-Za-z0-9]{30,}"),
    ("SendGrid key", ("sg.",), _EDGE + r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("JSON web token", ("eyj",), _EDGE + r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}"),
)
_LABELLED = (
    ("URL password", ("://",), r"://[^\s/:]{0,256}:(?!\d{1,5}[/?#])(\S{1,256})@"),
    ("URL password", ("://",), r"https?://([\w-]{16,256})@"),
    (
        "URL parameter",
        ("key=", "sig=", "signature="),
        r"(?i)[?&;](?:key|sig|[\w-]{0,20}signature|accountkey)=([^\s&;\"']+)",
    ),
    ("cookie", ("cookie",), r"""(?i)cookie["']?:[ \t]{0,8}["']?([^\n"']+)"""),
    (
        "authorization header",
        ("authorization",),
        r"""(?i)authorization["']?:[ \t]{0,8}["']?(?:(?:bearer|basic|token) +|[\w-]{1,24} +(?=\$))?"""
        r"""((?:\w[\w-]{0,24} +(?!-|https?:))?[^\s"']+(?:, ?[^\s"']+){0,8})""",
    ),
    ("bearer token", ("bearer ",), r"(?i)bearer ([\w.~+/=-]{16,})"),
    (
        "password option",
        _NAMES,
        r"(?i)--(?:[a-z]{1,20}-){0,3}(?:password|passphrase|token|secret|api-key) (?!-)" + _VALUE,
    ),
    ("password option", ("curl ",), r"""(?:\s-u|--user)[ =]?["']?[^\s:"']{1,256}:([^\s"']+)"""),
    ("password option", ("mysql", "mariadb"), r"(?:mysql|mariadb)[^\n;&|]{0,200}?\s-p" + _VALUE),
    ("password option", ("sshpass", "docker login"), r"(?:sshpass|docker login)[^\n;&|]{0,200}?\s-p ?" + _VALUE),
    ("password option", ("redis-cli",), r"redis-cli[^\n;&|]{0,200}?\s-a " + _VALUE),
    ("password option", ("secret set",), r"secret set[^\n;&|]{0,200}?\s(?:-b|--body)[ =]" + _VALUE),
    (
        "piped password",
        ("-stdin", "--with-token"),
        rf"echo (?:-n )?{_VALUE} ?\|[^\n;&|]{{0,200}}?(?:word-stdin|--with-token)",
    ),
    ("named secret", (" set ",), rf"(?i) set \S{{0,200}}?(?:{_LABEL}) (?!-){_VALUE}"),
    (
        "named secret",
        _CAPITAL_HINTS,
        rf"(?<![A-Za-z])(?:TOKEN|SECRET|PASS|PASSWORD|(?<=_)KEY)(?:_[A-Z0-9_]{{1,40}})?={_VALUE}",
    ),
    (
        "named secret",
        _NAMES,
        rf"""(?i)(?:{_LABEL})\\?["']?\]?[ \t]{{0,8}}(?:=>|:=|:-|[=:](?![=:]))[ \t]{{0,8}}\\?{_VALUE}""",
    ),
    (
        "named secret",
        ("pwd", "pass", "_key"),
        rf"""(?i)(?:(?<![\w$-])(?:pwd|pass)|(?<!primary|foreign)_key)\\?(?:["']: ?|=)\\?(?![/=]){_VALUE}""",
    ),
    ("named secret", ("</",), rf"<[\w:]{{0,40}}{_KEYED}>([^<\n]{{1,4096}})</"),
    ("default", ("${",), rf"""{_KEYED}(?:=["']?\$\{{\w{{1,80}})?:?[-=]["']?([^{{}}\n"']{{1,4096}})["']?\}}"""),
    (
        "default",
        ("env",),
        rf"""(?i:env)[^\n,|]{{0,60}}?{_KEYED}["'\]]{{0,2}} ?(?:,|\|\||\?\?) ?["']([^"'\n]{{1,4096}})["']""",
    ),
    (
        "SQL password",
        ("password", "identified"),
        r"(?i)(?:password|identified (?:with \w{1,40} )?by) \\?'([^'\n]{1,4096})'",
    ),
    ("netrc password", ("login ",), r"login \S{1,256}\s{1,8}password (\S+)"),
)
_HINTS = [hint for _, hints, _ in (*_FORMATS, *_LABELLED) for hint in hints]


class Secret:
    """Where a credential stands. `certain` is true when its own shape gives it away, false when only a label does."""

    __slots__ = ("certain", "end", "kind", "start")

    def __init__(self, kind: str, start: int, end: int, certain: bool) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.certain = certain


def find(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlap. References such as `$TOKEN` are not among them."""
    text = text.replace("\\\n", "  ")  # a continued line, at the same length
    lowered = text.lower()
    if not any(map(lowered.__contains__, _HINTS)):
        return []
    found = of_known_formats(text, lowered)
    for kind, hints, pattern in _LABELLED:
        if any(map(lowered.__contains__, hints)) and (kind != "URL password" or "@" in text):
            found += _matches(kind, pattern, text, certain=False)
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda each: each.start):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
            continue
        last = merged[-1]
        last.end = max(last.end, secret.end)
        if secret.certain and not last.certain:
            last.kind, last.certain = secret.kind, True
    return merged


def of_known_formats(text: str, lowered: str) -> list[Secret]:
    hinted = ((kind, pattern) for kind, hints, pattern in _FORMATS if any(map(lowered.__contains__, hints)))
    return [secret for kind, pattern in hinted for secret in _matches(kind, pattern, text, certain=True)]


def without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with `[redacted]` for each span. Those that overlap share one."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        pieces += [text[position:start], REDACTED] if start >= position else []
        position = max(position, end)
    return "".join(pieces) + text[position:]


def redact(text: str, known: Spotter | None = None) -> str:
    """For what we write ourselves, where it is better to take out too much."""
    return without(text, [*((each.start, each.end) for each in find(text)), *(known.spans(text) if known else ())])


def excerpt(text: str, known: Spotter | None = None) -> str:
    """The start of the text, on one line and redacted, to quote in a reason."""
    line = " ".join(redact(text[: 20 * _LONGEST_EXCERPT], known).split())
    return line if len(line) <= _LONGEST_EXCERPT else line[:_LONGEST_EXCERPT] + "..."


def _matches(kind: str, pattern: str, text: str, certain: bool) -> list[Secret]:
    import re

    from crosshook.runtime.secrets.likeness import is_reference

    spans = [match.span(match.lastindex or 0) for match in re.finditer(pattern, text)]
    return [Secret(kind, start, end, certain) for start, end in spans if not is_reference(text[start:end])]
