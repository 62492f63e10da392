"""Our readers of secret files, against the tools that those files are written for."""

import io
import json
import re
import tomllib

import pytest
import tomlkit
from dotenv import dotenv_values
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from crosshook.runtime.secrets.settings import read

SEEDED = settings(max_examples=300, derandomize=True, deadline=None)
NAMES = st.from_regex(r"K[A-Z_]{1,6}", fullmatch=True)
VALUES = st.text("ab1 #=$/:,'\"\\\n{}[]é-!&*", min_size=1, max_size=14)
TABLES = st.dictionaries(NAMES, VALUES, min_size=1, max_size=4)


@st.composite
def dotenv_lines(draw):
    value, quote = draw(st.just("") | VALUES), draw(st.sampled_from(["", "'", '"']))
    if quote:
        value = value.replace("\\", "\\\\").replace(quote, "\\" + quote)
        value = value.replace("\n", "\\n") if draw(st.booleans()) else value
    else:
        value = value.replace("\n", "").lstrip("'\" #")
    lead, sign = draw(st.sampled_from(["", "export ", "  "])), draw(st.sampled_from(["=", " = "]))
    ending = draw(st.sampled_from(["", " ", " # it's a note"] if value or quote else [""]))
    return draw(st.sampled_from(["", "\n", "# A=b\n"])) + f"{lead}{draw(NAMES)}{sign}{quote}{value}{quote}{ending}"


@SEEDED
@given(st.lists(dotenv_lines(), max_size=5), st.sampled_from(["\n", "\r\n"]))
def test_dotenv_as_python_dotenv_reads_it(lines, newline):
    text = newline.join(lines)
    assert dict(read(".env", text)) == dict(dotenv_values(stream=io.StringIO(text), interpolate=False))


@SEEDED
@given(TABLES, st.sampled_from([None, 2]), st.sampled_from(["", "// a note\n"]))
def test_json(table, indent, comment):
    text = json.dumps({"outer": [table]}, indent=indent).replace("[", f"[ {comment}", 1)
    assert table.items() <= set(read("secrets.json", text))


@SEEDED
@given(TABLES, st.booleans(), st.booleans())
def test_toml_as_tomllib_reads_it(table, literal, multiline):
    def written(value):
        is_fit = literal and "'" not in value and (multiline or "\n" not in value)
        return tomlkit.string(value, literal=is_fit, multiline=multiline)

    text = tomlkit.dumps({"outer": {name: written(value) for name, value in table.items()}})
    assert tomllib.loads(text)["outer"].items() <= set(read("secrets.toml", text))


@SEEDED
@given(TABLES, st.booleans(), st.sampled_from([None, "'", '"', "|", ">"]), st.booleans())
@example({"KA": "//"}, True, None, False)
@example({"KA": "1111", "KAA": "1" * 7, "KAAAAAA": "1" * 7, "KAAAAAB": "1111 1"}, True, '"', False)
def test_yaml_as_ruamel_reads_it(table, flow, style, in_a_list):
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.default_style = flow, style
    table = {name: re.sub(" *\n *", "\n", value.strip()) or "a" for name, value in table.items()}
    yaml.dump({"outer": [table] if in_a_list else table}, text)
    loaded = yaml.load(text.getvalue())["outer"]
    assert (loaded[0] if in_a_list else loaded).items() <= set(read("secrets.yaml", text.getvalue()))


@pytest.mark.parametrize("name", [".env", "a.json", "a.yaml", "a.toml", ".netrc", ".pgpass"])
@settings(SEEDED, max_examples=100)
@given(st.text("a: \t\n\r#=\"'\\[]{}|>-&!Uxu0,", max_size=40))
def test_no_text_breaks_a_reader(name, text):
    assert all(isinstance(key, str) and isinstance(value, str) for key, value in read(name, text))
