import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from crosshook.runtime.codec import dialect

ADAPTERS = Path(dialect.ADAPTERS)
DATA_FILES = sorted(path for path in ADAPTERS.glob("[a-z]*/*") if path.suffix in (".json", ".toml"))


@pytest.mark.parametrize("path", DATA_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_data_file_meets_its_schema(path):
    schema = json.loads((ADAPTERS / "_schemas" / f"{path.stem}.json").read_text("utf-8"))
    data = (json.loads if path.suffix == ".json" else tomllib.loads)(path.read_text("utf-8"))
    assert [error.message for error in Draft202012Validator(schema).iter_errors(data)] == []


def test_the_agents_are_the_documented_ones():
    documented = (
        "claude_code codex_cli cursor gemini_cli vscode_copilot copilot_cli windsurf devin grok antigravity kimi_code "
        "junie tabnine droid hermes opencode qwen_code goose crush zed aider replit"
    )
    assert set(dialect.agent_ids()) >= set(documented.split())
