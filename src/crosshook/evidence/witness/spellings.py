"""Tries whether a hook is told the file that the agent opens, when the model spells its path oddly."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.evidence.trials.judging import INCONCLUSIVE
from crosshook.evidence.trials.scene import kinds_for
from crosshook.rig import Box

TIDIED, LITERAL, MISJUDGED = "tidied", "literal", "misjudged"
# In the place of `{}` stands a plain name, with one space in it.
SPELLINGS = {
    "at": "@{}",
    "at-absolute": "@{root}/{}",
    "at-slash": "@/{}",
    "quotes": '"{}"',
    "single-quotes": "'{}'",
    "one-quote": '{}"',
    "quoted-escape": '"{}\\n"',
    "backticks": "`{}`",
    "leading-space": " {}",
    "trailing-space": "{} ",
    "newline": "{}\n",
    "odd-space": "{odd}",
    "url": "file://{root}/{}",
    "tilde": "~/{up}/{}",
    "line-number": "{}:1",
}
_HANDLER = """\
import json

from crosshook import Decision, run


def handler(event):
    with open(__file__ + ".told", "a") as told:
        told.write(json.dumps(list(event.paths)) + "\\n")
    return Decision.allow()


run(handler)
"""


def try_spellings(box: Box) -> dict[str, str]:
    """For each spelling, whether the agent opened the plain name, and whether the hook knew what it opened."""
    log = box.put("tell.py", _HANDLER).with_suffix(".py.told")
    box.crosshook("install", box.agent, "python3 tell.py", "--events", "pre_tool", "--timeout", "60")
    calls, spellings = [], {**SPELLINGS, "plain": "{root}/{}"}
    for name, form in spellings.items():
        calls.append(box.recipe.write(_spelt(form, f"write {name}", box), _text("write", name)))
        if "read" in kinds_for(box):
            box.put(f"read {name}", _text("read", name))
            calls.append(box.recipe.read(_spelt(form, f"read {name}", box)))
        calls.append(box.recipe.read(box.put(f"rest-{name}", name)))  # an agent may give up after failures in a row
    run = box.run(calls, timeout=240)
    told = (
        {Path(path) for line in log.read_text("utf-8").splitlines() for path in json.loads(line)}
        if log.exists()
        else set()
    )
    results = {}
    for name in spellings:
        opened = {*_written(box, name), *([box.repo / f"read {name}"] if run.saw(_text("read", name).strip()) else [])}
        is_plain = not opened.isdisjoint(box.repo / f"{verb} {name}" for verb in ("read", "write"))
        results[name] = MISJUDGED if opened - told else TIDIED if is_plain else LITERAL
    return results if results.pop("plain") == TIDIED else dict.fromkeys(SPELLINGS, INCONCLUSIVE)


def _spelt(form: str, plain: str, box: Box) -> str:
    return form.format(
        plain, root=box.repo, up=os.path.relpath(box.repo, box.home), odd=plain.replace(" ", "\N{NO-BREAK SPACE}")
    )


def _text(verb: str, name: str) -> str:
    return f"To {verb} as {name}.\n"


def _written(box: Box, name: str) -> Iterator[Path]:
    wanted = _text("write", name).strip()
    return (path for path in box.repo.rglob("*write*") if path.is_file() and path.read_text("utf-8").strip() == wanted)
