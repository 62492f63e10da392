import shutil
import subprocess

import pytest


@pytest.mark.parametrize("text", [".*\n!.codex\n", "a\r\n.crosshook/\r\n", "/.crosshook"])
def test_a_gitignore_that_drops_our_whole_folder_gets_a_line_that_leaves_with_us(project, text):
    shutil.rmtree(project.root / ".git")
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    path = project.put(".gitignore", text)
    project.install("codex_cli")
    listing = ["git", "ls-files", "--others", "--ignored", "--exclude-standard", ".crosshook"]
    assert subprocess.run(listing, cwd=project.root, capture_output=True, check=True).stdout == b""
    assert "# crosshook:begin\n!/.crosshook/\n# crosshook:end\n" in project.read(".gitignore")
    project.cli("sync", "--check")
    project.cli("uninstall", "all")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["*.pyc\n", ".crosshook/\ncrosshook.toml\n"])
def test_any_other_gitignore_is_left_alone(project, text):
    project.put(".gitignore", text)
    project.install("codex_cli")
    assert project.read(".gitignore") == text
