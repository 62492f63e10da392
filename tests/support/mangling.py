"""Odd values, in each place of a sample in turn."""

import copy

ODD = [None, True, 0, -1, 1.5, 2**64, float("nan"), float("inf"), [], [[]], [None], [{}], {}, {"a": None}]
ODD += ["", " ", "(", "[", "*", "'", "\\", "#", "\n", "\0", "\ud800", "${", "../x", "-m", "python -m", "builtin:"]
ODD += [10**400, "//["]


def mangled(value, odd=ODD):
    """`value` again and again, each time with one place in it holding something odd."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for other in (*odd, *mangled(value[key], odd)):
            changed = copy.copy(value)
            changed[key] = other
            yield changed
