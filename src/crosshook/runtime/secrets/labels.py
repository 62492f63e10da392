"""What a name says of its value. It goes by the name's words, so `AUTH_PROVIDER` and `max_tokens` mark nothing."""

from __future__ import annotations

from crosshook.runtime.effects.shell.options import names

NO, PERHAPS, YES = 0, 1, 2

_ENDINGS = (
    "password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "apikey", "accesskey",
    "secretkey", "privatekey", "accountkey", "authkey", "masterkey", "signingkey", "mnemonic",
)  # fmt: skip
_LAST_WORDS = names("pass pw pwd pat jwt cookie auth authorization bearer salt pepper key webhook dsn")
_LAST_PAIRS = ("seed phrase", "webhook url", "key base", "wallet seed")
_QUALIFIERS = names("prod production staging dev local live test old new b64 base64 hex value v plain raw")
# A last word that says the value is about a secret, and is none.
_ABOUT = names(
    "address contract "
    "url uri endpoint host port file path dir sock socket name names id ids arn ref type kind ttl expiry expires "
    "expiration lifetime length size count limit prefix suffix header provider method mode algorithm version domain "
    "enabled required field label hint hash sha digest checksum fingerprint issuer audience env var policy rounds"
)
_OF_AN_ACCOUNT = names("user username login email region bucket database db namespace image model project app tag")
_PUBLIC = names("public pub publishable anon")
_NO_KEYS = names(
    "primary foreign cache sort partition idempotency site storage object row routing issue project dedupe dedup "
    "group session page next continuation sync cursor cancel cancellation lock query translation gpg"
)
_SUSPECT_PARTS = (
    "key token secret pass pw auth cred private dsn salt pepper hook cookie session cert sign jwt seed mnemonic "
    "licence license"
)


def words_of(name: str) -> list[str]:
    """In lower case, split at punctuation and at the humps of camelCase."""
    spaced = (
        f" {char}" if char.isupper() and before.islower() else char if char.isalnum() else " "
        for before, char in zip(" " + name, name)
    )
    return "".join(spaced).lower().split()


def marks(name: str) -> int:
    """YES for `DB_PASSWORD`; PERHAPS for `TOKEN_GITHUB`, where the value's looks must decide."""
    words = words_of(name[-120:]) if is_suspect(name) else []
    while len(words) > 1 and words[-1].rstrip("0123456789") in ("", *_QUALIFIERS):
        words.pop()
    if not words or not _PUBLIC.isdisjoint(words):
        return NO
    last, before = words[-1].rstrip("0123456789"), "".join(words[-2:-1])
    if f"{before} {last}" in _LAST_PAIRS:
        return YES
    if last in _ABOUT or name == "PWD" or (last in ("key", "token") and before in _NO_KEYS - {"session"}):
        return NO
    if last == "key" and before in ("", "session"):
        return PERHAPS
    if last in _LAST_WORDS or last.endswith(_ENDINGS):
        return YES
    return PERHAPS if any(word.endswith(_ENDINGS) or word in ("key", "keys", "secrets") for word in words) else NO


def may_mark(name: str) -> bool:
    """In a file of nothing but secrets, any name does, unless it says what else its value is."""
    words = words_of(name)
    return _PUBLIC.isdisjoint(words) and "".join(words[-1:]) not in (*_ABOUT, *_OF_AN_ACCOUNT)


def is_suspect(text: str) -> bool:
    """The widest reading, for where a wrong guess costs only that a line is not shown."""
    lowered = text.lower()
    if any(map(lowered.__contains__, _SUSPECT_PARTS.split())) or "bearer" in lowered:
        return True
    has_short = any(map(lowered.__contains__, ("pin", "pat", "sk", "otp")))
    letters = "".join(char if char.isalpha() else " " for char in lowered) if has_short else ""
    return not {"pin", "pat", "sk", "otp"}.isdisjoint(letters.split())


def marks_an_argument(name: str) -> bool:
    """For an option, a header or a variable of a command that is to be logged, where more may be taken out."""
    last = "".join(words_of(name)[-2:])
    return marks(name) == YES or last.endswith(
        ("pass", "passin", "passout", "signature", "session", "sessionid", *_ENDINGS)
    )
