"""Describes the public surface of whichever crosshook is installed, as data that two releases can be compared by."""

import argparse
import importlib
import inspect
import pkgutil

import crosshook
from crosshook.cli.main import COMMANDS, build_parser


def exports():
    """Each module that has an `__all__`, with its names."""
    found = {"crosshook": crosshook}
    for module in pkgutil.walk_packages(crosshook.__path__, "crosshook."):
        with open(module.module_finder.find_spec(module.name).origin, encoding="utf-8") as source:
            if "\n__all__ = " in source.read() and module.name != "crosshook.runtime.hints":  # types, for us alone
                found[module.name] = importlib.import_module(module.name)
    return {name: sorted(module.__all__) for name, module in sorted(found.items())}


def parameters(function):
    """As `name`, `name=` for one with a default, `*name` or `**name`; a lone `*` leads those given by keyword only."""
    try:
        listed = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    said = []
    for each in listed:
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if each.kind == each.KEYWORD_ONLY and not any(word.startswith("*") for word in said):
            said.append("*")
        said.append(stars + each.name + ("" if each.default is each.empty else "="))
    return said


def describe(value):
    if inspect.isroutine(value):
        return {"parameters": parameters(value)}
    if not inspect.isclass(value):
        return {"value": value} if isinstance(value, (str, int)) else {}
    ours = [each for each in value.__mro__ if each.__module__.startswith("crosshook")]
    names = {name for each in ours for name in (*vars(each), *getattr(each, "__dataclass_fields__", ()))}
    members = {name: getattr(value, name, None) for name in sorted(names) if not name.startswith("_")}
    return {
        "parameters": parameters(value),
        "fields": list(getattr(value, "_fields", ())),
        "members": {name: parameters(each) if callable(each) else None for name, each in members.items()},
    }


def flags():
    """By command: each flag or positional argument, with its choices."""
    return dict(sorted(_flags(build_parser(list(COMMANDS)), "crosshook")))


def _flags(parser, name):
    own = {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from _flags(inner, f"{name} {word}")
        else:
            own.update({flag: list(action.choices or ()) for flag in action.option_strings or [action.dest]})
    yield name, own
