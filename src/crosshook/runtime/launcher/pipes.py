"""The launcher's line to the agent."""

from __future__ import annotations

import os
import sys

from crosshook.runtime.codec.payload import MAX_BYTES, PayloadError, decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.codec.reply import Reply

# hook.sh knows these.
REPLY = "crosshook-reply-"
WHY = "crosshook-why:"
_CHUNK = 1 << 16
_QUIET_SECONDS = 0.05
_MAX_PRINTED = 16_000  # well within a pipe's buffer, in case the agent reads stderr late or never


class AgentPipes:
    """Takes over the standard streams, so that nothing a hook prints or starts can write to them or hold them."""

    def __init__(self) -> None:
        self.stdin, self._stdout, self._stderr = os.dup(0), os.dup(1), os.dup(2)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        os.close(nowhere)
        for stream in (sys.stdin, sys.stdout, sys.stderr):  # for the forks, whatever the locale is
            stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
        # For what the launcher and the built-ins themselves have to say. A forked script gets the first streams back.
        sys.stderr = open(self._stderr, "w", 1, "utf-8", "replace", closefd=False)  # noqa: SIM115

    def reply(self, reply: Reply, printed: str) -> None:
        """`printed` is what the hooks printed, for whoever reads the agent's debug output."""
        try:
            write_all(self._stderr, printed[-_MAX_PRINTED:] + (reply.stderr and reply.stderr + "\n"))
        except OSError:
            pass
        write_all(self._stdout, f"{REPLY}{reply.exit_code}:{reply.stdout}\n")


def give_up(why: str) -> SystemExit:
    """For when no hook can be run at all. The entry knows whether it is a gate, and puts `why` in its refusal."""
    write_all(1, WHY + "".join(c if c.isascii() and c.isprintable() and c not in '"\\' else "?" for c in why) + "\n")
    return SystemExit(f"crosshook: {why}")


def read_payload(descriptor: int) -> tuple[dict[str, Any], int]:
    """The payload and its size. Stops at one whole JSON object, because some agents never close the pipe."""
    data = bytearray()
    while chunk := os.read(descriptor, _CHUNK):
        first = not data
        if len(data) <= MAX_BYTES:  # past the limit keep draining, or the agent's write fails
            data += chunk
        if chunk.rstrip().endswith(b"}") and (first or _is_quiet(descriptor)):
            try:
                return decode(bytes(data)), len(data)
            except PayloadError:
                continue
    return decode(bytes(data)), len(data)


def write_all(descriptor: int, text: str) -> None:
    rest = memoryview(text.encode("utf-8", "replace"))
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _is_quiet(descriptor: int) -> bool:
    """Parsing only at a pause keeps a payload full of braces from being parsed once per chunk."""
    import select

    try:
        return not select.select([descriptor], [], [], _QUIET_SECONDS)[0]
    except OSError:  # Windows cannot select on a pipe
        return True
