"""A developer's usual jobs as one script, with packages that need no registry. Each that works leaves a mark."""

import contextlib
import getpass
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

_SERVER = """\
import http.server, threading, urllib.request
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
assert urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/work.sh").status == 200
"""
_TEST = """\
import tempfile, unittest
class Test(unittest.TestCase):
    def test_temp(self): tempfile.TemporaryFile().close()
"""
JOBS = {
    "npm": "cd by-npm && npm install --offline --no-audit ../dep.tgz && test -f node_modules/dep/package.json",
    "pnpm": "cd by-pnpm && pnpm add --offline ../dep.tgz && grep -q $HOME node_modules/.modules.yaml",
    "pip": "python3 -m venv .venv && .venv/bin/pip install --no-index *.whl && .venv/bin/python -c 'import dep'",
    "uv": "uv venv --offline .uv && uv pip install --offline -p .uv *.whl && .uv/bin/python -c 'import dep'",
    "cargo": "cd by-cargo && cargo run -q && ls ~/.cargo/git/checkouts/dep-*",
    "tests": "python3 -m unittest test_it",
    "server": "python3 server.py",
    "commit": "git add -A && git commit -qm work",
    "push": "GIT_SSH_COMMAND=$(git rev-parse --git-common-dir)/ssh git push -q origin HEAD:refs/heads/pushed",
}  # fmt: skip


def lay_out(box, jobs=JOBS):
    """Gives the command that does them."""
    box.env["PATH"] += os.pathsep + os.pathsep.join(str(_folder_of(name)) for name in ("npm", "pnpm", "uv", "cargo"))
    box.put(box.home / ".gitconfig", "[user]\nname = a\nemail = a@example.com\n")
    box.put(box.root / "package/package.json", '{"name": "dep", "version": "1.0.0"}')
    box.execute(["tar", "czf", "dep.tgz", "-C", box.root, "package"], check=True)
    for manager in ("npm", "pnpm"):
        box.put(f"by-{manager}/package.json", '{"name": "app"}')
    with zipfile.ZipFile(box.repo / "dep-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("dep.py", "")
        wheel.writestr("dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1\n")
        wheel.writestr("dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("dep-1.dist-info/RECORD", "")
    crate = box.put(box.root / "crate/Cargo.toml", '[package]\nname = "dep"\nversion = "1.0.0"\n').parent
    box.put(crate / "src/lib.rs", "")
    box.execute(["sh", "-c", "git init -q && git add -A && git commit -qm one"], cwd=crate, check=True)
    crate = crate.rename(crate.with_name("dep"))
    needs = f'[dependencies]\ndep = {{ git = "{crate.as_uri()}" }}\n'
    box.put("by-cargo/Cargo.toml", f'[package]\nname = "app"\nversion = "1.0.0"\n{needs}')
    box.put("by-cargo/src/main.rs", "fn main() {}")
    box.put("test_it.py", _TEST)
    box.put("server.py", _SERVER)
    box.put(".gitignore", "node_modules\ntarget\n.venv\n.uv\nmarks\n")
    lines = [f"({JOBS[job]}) > marks/{job}.log 2>&1 && touch marks/{job}.ok" for job in jobs]
    box.put("work.sh", "\n".join([f"PATH={box.env['PATH']}", "mkdir -p marks", *lines, "echo all tried", ""]))
    return "sh work.sh"


def failures(box, jobs=JOBS):
    logs = {job: box.repo / f"marks/{job}.log" for job in jobs if not (box.repo / f"marks/{job}.ok").exists()}
    return {job: log.read_text()[-600:] if log.exists() else "never started" for job, log in logs.items()}


def _folder_of(program):
    if program == "cargo":  # rustup's stand-in finds no toolchain under another HOME
        return Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip(), "bin")
    return Path(shutil.which(program)).parent


@contextlib.contextmanager
def ssh_remote(box):
    """`origin` is behind a real sshd, on a socket in the box. Its key is in ~/.ssh, and lent by a real agent."""
    ssh, folder = box.home / ".ssh", box.root / "remote"
    for each in (ssh, folder):
        each.mkdir(0o700, exist_ok=True)
    for key in (ssh / "work", folder / "host"):
        box.execute(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    box.execute(["git", "init", "-q", "--bare", folder / "origin.git"], check=True)
    box.put(folder / "config", f"HostKey {folder}/host\nAuthorizedKeysFile {ssh}/work.pub\nStrictModes no\nUsePAM no\n")
    box.put(ssh / "known_hosts", f"remote {(folder / 'host.pub').read_text()}")
    proxy = f"ssh -F {box.repo}/.git/ssh-config -o UserKnownHostsFile={ssh}/known_hosts"
    box.put(".git/ssh-config", f"BatchMode yes\nProxyCommand socat - UNIX-CONNECT:{folder}/sshd\n")
    box.put(box.repo / ".git/ssh", f'#!/bin/sh\nexec {proxy} "$@"\n').chmod(0o755)
    box.execute(["git", "remote", "add", "origin", f"{getpass.getuser()}@remote:{folder}/origin.git"], check=True)
    box.env["SSH_AUTH_SOCK"] = str(folder / "agent")
    # sshd wants an empty folder in /run, so it gets a /run of its own.
    own_run = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", "/run", "--dir", "/run/sshd"]
    listening = ["socat", f"UNIX-LISTEN:{folder}/sshd,fork", f"EXEC:/usr/sbin/sshd -i -f {folder}/config"]
    commands = (["ssh-agent", "-D", "-a", folder / "agent"], [*own_run * (os.getuid() == 0), *listening])
    servers = [subprocess.Popen(each, env=box.env, stdout=subprocess.DEVNULL) for each in commands]
    try:
        wait = f"until [ -S {folder}/agent ] && [ -S {folder}/sshd ]; do sleep 0.05; done; ssh-add {ssh}/work"
        box.execute(["timeout", "30", "sh", "-c", wait], check=True)
        yield lambda: (folder / "origin.git/refs/heads/pushed").exists()
    finally:
        for server in servers:
            server.kill()
            server.wait()
