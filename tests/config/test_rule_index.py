"""The index only narrows: it never hides a rule from a path that the rule matches."""

import random

from crosshook.config import Scope
from crosshook.config.loading import parse
from crosshook.runtime.matching.paths import PathList
from crosshook.runtime.rules.records import RuleSet, path_keys

NAMES = ("src", "Gen", "a.ts", "a.test.ts", "b.PY", ".env", "lib.d")
WILD = ("*", "**", "*.ts", "*.test.ts", "a.*", "*.d", ".*", "*.", "s*c", "*.t*", ".", "a.?s", "*.[st]s")
WILD += ("[a-s]rc", "*.{ts,PY}", "{src/a.ts,Gen}")


def index_of(root, patterns):
    (hook,) = parse(Scope(root), "".join(f'[[rule]]\nwrite = "{each}"\n' for each in patterns).encode()).hooks
    return RuleSet(str(root), index=hook.table["index"])


def test_every_rule_that_matches_a_path_is_found(tmp_path):
    draw, matched = random.Random(0), 0
    for _ in range(30):
        patterns = {"/".join(draw.choices(NAMES + WILD, k=draw.randint(1, 3))) for _ in range(40)}
        index = index_of(tmp_path, sorted(each for each in patterns if each.strip("./")))
        for _ in range(20):
            path = str(tmp_path.joinpath(*draw.choices(NAMES, k=draw.randint(1, 4))))
            meeting = [rule for rule in index.under("write") if PathList(rule["patterns"], str(tmp_path)).lists(path)]
            found = index.under("write", path_keys([path]))
            assert [rule for rule in meeting if rule not in found] == []
            matched += len(meeting)
    assert matched > 1000


def test_rules_that_share_a_folder_are_told_apart_by_their_rarer_word(tmp_path):
    index = index_of(tmp_path, [form.format(n) for n in range(50) for form in ("src/**/*.e{}", "p{}/generated/**")])
    found = index.under("write", path_keys(["/src/generated/a.e7"]))
    assert [rule["patterns"] for rule in found] == [["src/**/*.e7"]]
