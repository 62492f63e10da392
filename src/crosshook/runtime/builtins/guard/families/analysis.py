"""What the guard cannot read."""

import re

from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.families import Family
from crosshook.runtime.builtins.guard.judge import Judge
from crosshook.runtime.builtins.guard.secret_files import is_secret
from crosshook.runtime.builtins.guard.triggers import TRIGGERS
from crosshook.runtime.effects import programs
from crosshook.runtime.effects.shell.model import program_name, resolve
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.survey import Access
from crosshook.runtime.effects.unhooked import HARM, INSTEAD

FAMILY = Family("analysis")
_LOOKERS = names("grep egrep fgrep rg head tail wc")
_LONGEST = 2000


@FAMILY.rule("@unreadable", "cannot be analysed", "fix its syntax, or split it into simpler commands", "ask")
def unreadable(access: Access, judge: Judge) -> bool:
    if "`" not in judge.text:
        return True
    return not is_harmless_search(judge)


@FAMILY.rule("@unhooked", HARM, INSTEAD, "ask")
def unhooked(access: Access, judge: Judge) -> bool:
    """Only while the guard holds a deny that the route would get past."""
    rules = (rule for module in TRIGGERS for rule in families.load(module).rules)
    return any(custom.get("level", "deny") == "deny" for custom in judge.settings.custom) or any(
        judge.settings.level(rule.name, rule.level) == "deny" for rule in rules
    )


def is_harmless_search(judge: Judge) -> bool:
    """Whether no reading of the call could meet a rule. Any word may turn out to be a program or a file."""
    text = re.sub(r"2> ?(/dev/null|&1)(?!\S)", "", judge.text)
    settings = judge.settings
    if len(text) > _LONGEST or settings.custom or settings.ignore_files or settings.path_lists["secret_paths"]:
        return False
    if re.search(r"[$<>{~\n]", text) or any(each.windows for each in judge.walk.commands):
        return False
    plain = walk(text.replace("`", ""), judge.cwd, {}, "bash")
    if plain.problem or any(each.name not in _LOOKERS for each in plain.commands):
        return False
    known = (names(" ".join(TRIGGERS.values()) + " cd pushd eval xargs") | programs.ACCESSORS) - _LOOKERS
    folder = next((each.cwd for each in judge.walk.commands), judge.cwd)
    for word in re.split(r"[\s;&|()`=]+", re.sub(r"[\"'\\]", "", text)):
        name = programs.program(program_name(word)).lower()
        if name in known - {"."} or judge.is_agent(name) or is_secret(resolve(word, folder), judge):
            return False
    return True
