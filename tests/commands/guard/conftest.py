import os
import sys

import pytest

from crosshook.cli.main import main


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A machine with no agent on it, and the working folder in an empty project."""
    home = tmp_path / "home"
    for folder in (home / "bin", tmp_path / "project/.git"):
        folder.mkdir(parents=True)
    (home / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    for name in [name for name in os.environ if name.endswith(("_HOME", "_CONFIG_DIR"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "bin"), os.defpath]))
    monkeypatch.chdir(tmp_path / "project")
    return home


@pytest.fixture
def cli(home, capsys):
    def run(*words):
        code = main(words)
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run
