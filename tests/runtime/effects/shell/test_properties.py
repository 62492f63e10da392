"""Generated scripts, compared with two independent readers. None is ever run."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook.runtime.effects.changes import changes_of
from crosshook.runtime.effects.shell.walk import walk
from crosshook.runtime.effects.shell.writes import shell_changes

pytestmark = pytest.mark.usefixtures("made_up_folders")

seeded = settings(derandomize=True, max_examples=150, deadline=None)

WORDS = st.sampled_from(
    ["a", "-b", "x=y", "'c; d'", '"e | f"', "g\\;h", '"it\'s"', "'$(no)'", '"\\$(no)"', '"$v"', "i#j", "done", "''"]
)
SIMPLE = st.builds(
    lambda prefix, name, words, redirect: " ".join([prefix + name, *words]) + redirect,
    st.sampled_from(["", "V=1 "]),
    st.sampled_from(["p", "q", "r"]),
    st.lists(WORDS, max_size=3),
    st.sampled_from(["", " > out", " 2>&1", " < in"]),
)
SHAPES = [
    "{}; {}",
    "{} && {}",
    "{} || {}",
    "{} | {}",
    "{} # no; 'x\n{}",
    "( {} ) && {{ {}; }}",
    "if {}; then {}; fi",
    "while {}; do {}; done",
    "for v in a; do {}; {}; done",
    "case a in b) {};; *) {};; esac",
    's "$( {} )" <( {} )',
    "{{ s <<'E'\nno ' $(no)\nE\n{}; {}; }}",
]
SCRIPTS = st.recursive(SIMPLE, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=6)


def tree_sitter_commands(node):
    if node.type == "command":
        yield node.child_by_field_name("name").text.decode(), 1 + len(node.children_by_field_name("argument"))
    for child in node.children:
        yield from tree_sitter_commands(child)


def test_commands_and_argument_counts_match_tree_sitter():
    tree_sitter = pytest.importorskip("tree_sitter")
    parser = tree_sitter.Parser(tree_sitter.Language(pytest.importorskip("tree_sitter_bash").language()))

    @seeded
    @given(SCRIPTS)
    def check(script):
        root = parser.parse(script.encode()).root_node
        found = walk(script, "/p")
        assert not root.has_error
        assert found.problem is None
        assert sorted((each.name, len(each.argv)) for each in found.commands) == sorted(tree_sitter_commands(root))

    check()


@seeded
@given(st.lists(st.text("ab '\"\\$`;\n#{,}~*é", max_size=8), max_size=5))
def test_quoted_words_come_back_unchanged_even_through_another_shell(words):
    command = shlex.join(["p", *words])
    for text in (command, shlex.join(["sh", "-c", command])):
        assert walk(text, "/p").commands[-1].argv == ["p", *words]


SYNTAX = """' " ` \\ $ $( ${ $(( (( )) ( ) { } [[ ]] ; ;; & && | < > >> << <<- <<< <( >( >& # = , .. ~ $' a=( f() %s
if then fi for in do done case esac function E a 1 -c -i --
sh eval echo printf cat tee sed xargs cd mv git patch sudo npm install"""
TOKENS = [*SYNTAX.split(), "\n", "\r\n", "\0", "\ud800", "\ufdd0", "é"]


@settings(seeded, max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(TOKENS), st.sampled_from(["", " "])).map("".join), max_size=20).map("".join))
def test_any_text_is_read_and_the_shortcut_never_hides_a_file(text):
    assert shell_changes(text, "/p")[0] == changes_of(text, "/p")[0]
