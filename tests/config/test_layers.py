from crosshook.config import Scope, resolve
from crosshook.config.loading import parse

PROJECT = b"""version = 1

[[hook]]
command = "python3 a.py"

# The second.
[[hook]]
command = "python3 b.py"

[[check]]
shell = "ls"
expect = "allow"
"""


def test_each_hook_and_table_knows_its_layer_file_line_and_base(tmp_path):
    user = parse(Scope(tmp_path / "me", user=True), b'[[hook]]\ncommand = "builtin:guard"\n')
    policy = resolve(user, parse(Scope(tmp_path), PROJECT), parse(Scope(tmp_path / "none"), None))
    assert [(hook.name, at.layer.name, at.file, at.line, at.base) for hook, at in policy.hooks] == [
        ("guard", "user", tmp_path / "me/crosshook.toml", 1, tmp_path / "me"),
        ("a", "project", tmp_path / "crosshook.toml", 3, tmp_path),
        ("b", "project", tmp_path / "crosshook.toml", 7, tmp_path),
    ]
    [(check, origin)] = policy.tables("check")
    assert (check["shell"], str(origin)) == ("ls", "crosshook.toml:10")
    assert "crosshook.toml:12: too mild." in str(origin.error("too mild", "expect"))
