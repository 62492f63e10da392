import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook.runtime.effects.patch import parse_patch, read_patch
from crosshook.runtime.values import Edit

ENVELOPE = """*** Begin Patch
*** Add File: a b.txt
+one
+
*** Update File: old.py
*** Move to: lib/new.py
@@ def f():
 kept
-a = 1
+a = 2
*** End of File
*** Delete File: gone.py
*** End Patch
"""
CHANGES = [
    ("a b.txt", "write", None, "one\n\n"),
    ("old.py", "rename", "lib/new.py", "a = 2\n"),
    ("gone.py", "delete", None, None),
]


def summary(text):
    return [(change.path, change.action, change.new_path, change.content) for change in parse_patch(text)]


@pytest.mark.parametrize(
    "text",
    [
        ENVELOPE,
        ENVELOPE.replace("\n", "\r\n"),
        "\ufeff" + ENVELOPE,
        f"apply_patch <<'EOF'\n{ENVELOPE}EOF\n",
        ENVELOPE.replace("*** ", "***"),
        ENVELOPE.replace("*** Begin Patch\n", "").replace("*** End Patch\n", ""),
        ENVELOPE.replace("*** Add", "  *** Add"),
    ],
)
def test_an_envelope_reads_the_same_however_it_is_spelt(text):
    assert summary(text) == CHANGES
    assert read_patch(text)[1]


def test_edits_pair_removed_and_added_text():
    assert parse_patch(ENVELOPE)[1].edits == [Edit("a = 1", "a = 2")]


def test_a_move_header_names_both_ends():
    assert summary("*** Move File: a.py -> b/c.py") == [("a.py", "rename", "b/c.py", None)]


def test_a_context_line_that_looks_like_the_end_hides_nothing():
    assert summary("*** Update File: a\n@@\n *** End Patch\n+KEY") == [("a", "edit", None, "KEY\n")]


def test_a_git_diff_with_every_kind_of_change():
    text = (
        "diff --git a/m.py b/m.py\nindex 1..2 100644\n--- a/m.py\n+++ b/m.py\n@@ -1,2 +1,2 @@\n x\n--- old\n+++ new\n"
        'diff --git "a/\\303\\251" "b/\\303\\251"\nnew file mode 100644\n--- /dev/null\n+++ "b/\\303\\251"\n'
        "@@ -0,0 +1 @@\n+hi\n\\ No newline at end of file\n"
        "diff --git a/x y b/z\nsimilarity index 100%\nrename from x y\nrename to z\n"
        "diff --git a/d b/d\ndeleted file mode 100644\n--- a/d\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n"
        "diff --git a/run b/run\nold mode 100755\nnew mode 100644\n"
    )
    assert summary(text) == [
        ("m.py", "edit", None, "++ new\n"),
        ("é", "write", None, "hi\n"),
        ("x y", "rename", "z", None),
        ("d", "delete", None, None),
        ("run", "edit", None, None),
    ]
    assert read_patch(text)[1]


def test_miscounted_hunks_lose_no_file_and_no_line():
    text = "--- a\n+++ a\n@@ -1,9 +1,9 @@\n+one\n--- b\n+++ b\n@@ -0,0 +1 @@\n+two\n+three\n"
    assert summary(text) == [("a", "edit", None, "one\n"), ("b", "edit", None, "two\nthree\n")]


@pytest.mark.parametrize(
    "text", ["", "prose", None, "*** Add File: a\nKEY", "*** Begin Patch\n+KEY", "*** Add File:\n+x", "@@ -1 +1 @@\n+x"]
)
def test_a_malformed_patch_says_so(text):
    assert not read_patch(text)[1]


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- x\n", "++ y\n", "@@ z\n", "*** Add File: q\n"]), max_size=12)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(LINES, LINES)
def test_content_is_what_difflib_added(old, new):
    diff = list(difflib.unified_diff(old, new, "a/f", "b/f"))
    added = "".join(line[1:] for line in diff[2:] if line.startswith("+"))
    assert summary("".join(diff)) == ([("f", "edit", None, added or None)] if diff else [])


PIECES = [*ENVELOPE.split("\n"), "--- ", "+++ ", "@@ -1,2 +", "@@", "diff --git ", '"', "\\", "rename to ", "<<", "\n"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25), st.sampled_from(["", "\n"]))
def test_any_text_gives_changes_with_known_actions(pieces, separator):
    assert {change.action for change in parse_patch(separator.join(pieces))} <= {"write", "edit", "delete", "rename"}
