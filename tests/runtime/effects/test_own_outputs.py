"""Each of crosshook's own flags that names an output is a write, however argparse lets it be spelt."""

import argparse

import pytest

from crosshook.cli.commands import bundle, exports, sync
from crosshook.runtime.effects.shell.writes import shell_changes
from tests.support.guard import stopped

pytestmark = pytest.mark.usefixtures("made_up_folders")
VERBS = {"report": exports.add_report_arguments, "bundle": bundle.add_bundle_arguments, "sync": sync.add_sync_arguments}


def spellings(verb, path):
    """Those that the real parser takes for that output."""
    parser = argparse.ArgumentParser()
    VERBS[verb](parser)
    flags = [flag for action in parser._actions if action.dest == "out" for flag in action.option_strings]
    starts = {flag[:end] for flag in flags for end in range(2, len(flag) + 1)} - {"--"}
    for words in (f"{start}{joint}{path}" for start in sorted(starts) for joint in (" ", "=", "")):
        try:
            if parser.parse_args(words.split()).out == path:
                yield words
        except SystemExit:
            continue


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("path", [".claude/settings.json", "crosshook.toml", ".crosshook/hook.sh"])
def test_every_spelling_is_a_write(verb, path):
    found = list(spellings(verb, path))
    assert len(found) >= 4
    for words in found:
        assert [each.path for each in shell_changes(f"crosshook {verb} {words}", "/p")[0]] == [f"/p/{path}"], words
        for program in ("crosshook", "python3 -m crosshook", "uv run crosshook"):
            assert "self-protection.settings" in stopped(f"{program} {verb} {words}"), (program, words)


@pytest.mark.parametrize("words", ["report -o -", "log --out deny", "sync --managed --os linux", "run -- ls -o x"])
def test_other_flags_are_none(words):
    assert shell_changes(f"crosshook {words}", "/p")[0] == []
