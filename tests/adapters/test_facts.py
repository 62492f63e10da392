import json
import typing
from pathlib import Path

import pytest

from crosshook.adapters import facts

SCHEMAS = Path(facts.__file__).with_name("_schemas")
TYPES = {
    "wiring": facts.WiringFacts,
    "instructions": facts.InstructionFacts,
    "permissions": facts.PermissionFacts,
    "parts": facts.PartFacts,
    "bundle": facts.BundleFacts,
    "managed": facts.ManagedFacts,
    "sandbox": facts.SandboxFacts,
}


def compare(kind, schema, root):
    while "$ref" in schema:
        _, group, name = schema["$ref"].split("/")
        schema = root[group][name]
    if typing.get_origin(kind) is list:
        compare(typing.get_args(kind)[0], schema.get("items", {}), root)
    elif typing.is_typeddict(kind):
        hints = typing.get_type_hints(kind)
        assert set(hints) == set(schema["properties"]), kind.__name__
        for key, inner in hints.items():
            compare(inner, schema["properties"][key], root)


@pytest.mark.parametrize("stem", TYPES)
def test_the_type_of_an_agents_file_has_the_keys_of_its_schema(stem):
    schema = json.loads((SCHEMAS / f"{stem}.json").read_text())
    compare(TYPES[stem], schema, schema)
