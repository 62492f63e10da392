"""Which agents run another's hook file, and honour all that one of its hooks may say."""

import re
from pathlib import Path

from crosshook.config.handler_files import companions, files_of, scripts_mentioned
from crosshook.config.hooks import Hook
from crosshook.config.imports.twins import footprint
from crosshook.editing import read_bytes
from crosshook.runtime.codec.dialect import agent_ids, load


def heard_by(hook: Hook, file: str, root: Path) -> tuple[str, ...]:
    """In doubt an agent is left out, and the hook then runs twice there."""
    guests = {name: facts for name in agent_ids() if (facts := load(name).data.get("runs_itself", {}).get(file))}
    if not guests or not re.fullmatch(r"[\w|]*", hook.matcher or ""):
        return ()
    named = (*files_of(root, hook.command, hook.script), *scripts_mentioned(root, hook.command))
    files = [path for path in dict.fromkeys(named) if path.is_file()]
    if len(files) < len(footprint(hook.command, hook.natives[0]).programs):
        return ()
    texts = (read_bytes(path) or b"" for path in (*files, *companions(files)))
    text = "\n".join([hook.command, *(each.decode(errors="replace") for each in texts)])
    lost = {name: facts["loses"].get(hook.natives[0], "") for name, facts in guests.items()}
    return tuple(name for name, words in lost.items() if not re.search(words, text))
