"""How each agent is told something when there is no Python to say it: the tables in hook.sh and hook.ps1."""

import shlex
from collections import defaultdict

from crosshook.adapters.registry import every_agent
from crosshook.outputs.wiring.command_lines import ps_text
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.reply import encode
from crosshook.runtime.decision import Decision
from crosshook.runtime.event import GATE_EVENTS, SESSION_START

_PLACE = b"    # forms\n"
_TEXT = "@"


def in_sh(script: bytes) -> bytes:
    rows = (
        f"    {'|'.join(slots)}) ch_form={shlex.quote(form)} ch_starts={'1' * starts} ;;\n"
        for (form, starts), slots in _forms().items()
    )
    return script.replace(_PLACE, "".join(rows).encode())


def in_powershell(script: bytes) -> bytes:
    rows = (
        f"    {{ $_ -cin {', '.join(map(ps_text, slots))} }} {{ {ps_text(form)}, {int(starts)} }}\n"
        for (form, starts), slots in _forms().items()
    )
    return script.replace(_PLACE, "".join(rows).encode())


def _forms() -> dict[tuple[str, bool], list[str]]:
    """By a reply with `@` for the text, and whether the session is starting: each `agent:event` that takes it."""
    found = defaultdict(list)
    for each in (each for each in every_agent() if each.has_hooks and each.host is each):
        for native, spec in each.dialect.events.items():
            starts = spec["event"] == SESSION_START
            form = _form(Call(each.dialect, {}, native)) if starts or spec["event"] in GATE_EVENTS else ""
            if form or starts:
                found[form, starts].append(f"{each.id}:{native}")
    return found


def _form(call: Call) -> str:
    """A word to the person, or failing that to the model."""
    by_the_model = Decision.allow(context=f"Tell the user this: {_TEXT}")
    replies = encode(Decision.allow(), call, _TEXT), encode(by_the_model, call)
    return next((reply.stdout for reply in replies if reply.stdout.count(_TEXT) == 1 and not reply.exit_code), "")
