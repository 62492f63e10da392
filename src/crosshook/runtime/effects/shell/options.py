"""Splits a program's arguments the way getopt does."""

from __future__ import annotations

GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"  # those before the subcommand, with a value


def names(text: str) -> frozenset[str]:
    """A table of names, written with spaces between them."""
    return frozenset(text.split())


class Options:
    """`flags` holds each option given, with `-rf` as `-r` and `-f`; `operands` holds the rest.

    `valued` names the options that take a value, separated by spaces. With `stop`, options end at the first operand,
    as they do for a program that runs another. `after_dashes` is the index in `operands` at which `--` stood.
    """

    __slots__ = ("after_dashes", "flags", "operands", "pairs")

    def __init__(self, args: list[str], valued: str = "", stop: bool = False) -> None:
        self.flags: set[str] = set()
        self.pairs: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: int | None = None
        takes_value = valued.split()
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.after_dashes = len(self.operands)
                break
            if len(arg) < 2 or arg[0] != "-":
                self.operands.append(arg)
                if stop:
                    break
            elif waiting := self._option(arg, takes_value):
                self.pairs.append((waiting, next(rest, "")))
        self.operands += rest

    def _option(self, arg: str, takes_value: list[str]) -> str | None:
        """Note one argument's options; returns the one whose value is the next argument."""
        name, equals, value = arg.partition("=")
        if arg[1] == "-" or (len(name) > 2 and name in takes_value):
            self.flags.add(name)
            if equals:
                self.pairs.append((name, value))
            return name if not equals and name in takes_value else None
        for index in range(1, len(arg)):
            name = "-" + arg[index]
            self.flags.add(name)
            if name in takes_value:
                if index + 1 == len(arg):
                    return name
                self.pairs.append((name, arg[index + 1 :]))
                break
        return None

    def has(self, *wanted: str) -> bool:
        return not self.flags.isdisjoint(wanted)

    def values(self, *wanted: str) -> list[str]:
        return [value for name, value in self.pairs if name in wanted]

    def value(self, *wanted: str) -> str | None:
        values = self.values(*wanted)
        return values[-1] if values else None
