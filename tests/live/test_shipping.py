"""The how-to's own rclone line, on three machines that differ in home, user and host name."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from crosshook import testing
from tests.support.project import Project

PAGE = Path(__file__).parents[2] / "docs/how-to/account-for-a-policy.md"
SHIP = re.search(r'rclone copy "\$.*?\n +```', PAGE.read_text("utf-8"), re.S)[0].removesuffix("```")
SECRET = "q8Zr4Lm2Xv9Tb7Kw3Np6"


class Machine(Project):
    def __init__(self, base, host):
        super().__init__(base / host)
        self.host, self.made = host, 0
        self.env |= {"USER": f"{host}-user", "RCLONE_CONFIG_TEAM_TYPE": "alias", "RCLONE_CONFIG_TEAM_REMOTE": str(base)}
        for program in ("rclone", "hostname", "unshare"):
            assert shutil.which(program), f"no {program} on PATH"
            self.let_run(program)
        self.put(".env", f"API_TOKEN={SECRET}\n")
        self.put("crosshook.toml", "[log]\nfile_megabytes = 0.002\nkeep_files = 3\n")
        self.cli("init", "--agents", "claude_code")

    def shell(self, line):
        return ["unshare", "--user", "--map-root-user", "--uts", "sh", "-c", f"hostname {self.host}; {line}"]

    def work(self, calls):
        for _ in range(calls):
            self.made += 1
            native, payload = testing.payload_for(
                testing.shell(f"touch {self.made}", cwd=str(self.root)), "claude_code"
            )
            assert self.run(self.shell(self.command("claude_code", native)), payload, shell=()).code == 0

    def ship(self):
        done = self.run(self.shell(SHIP), b"", shell=())
        assert done.code == 0, done.err


def test_no_record_is_lost_or_counted_twice_across_rotations_and_a_killed_shipper(project):
    machines = [Machine(project.base, host) for host in ("one", "two", "three")]
    logs = project.base / "logs"
    for machine in machines:
        machine.work(5)
    slow = machines[0].shell(f"exec {SHIP.rstrip()} --bwlimit 1k --local-no-clone --verbose --stats 100ms")
    with subprocess.Popen(slow, env=machines[0].env, stderr=subprocess.PIPE, text=True) as shipper:
        assert any("Transferring" in line for line in shipper.stderr)
        shipper.kill()
    for turn in range(3):
        for machine in machines:
            machine.work(4 * bool(turn))
            machine.ship()
        if not turn:
            shutil.copytree(logs, project.root / "an-earlier-copy")
    assert not any(list(machine.home.rglob("audit-000001.jsonl")) for machine in machines)  # rotated away

    shipped = [path for path in logs.rglob("*") if path.is_file()]
    assert all(path.name.startswith("audit-") and SECRET not in path.read_text() for path in shipped)
    both = ("--from", logs, "an-earlier-copy", "--json")
    records = [json.loads(line) for line in project.cli("log", *both).out.splitlines()]
    made = [(f"{each.host}-user", each.host, f"touch {n + 1}") for each in machines for n in range(each.made)]
    assert sorted((each["user"], each["host"], each["command"]) for each in records) == sorted(made)
    report = json.loads(project.cli("report", *both).out)
    assert (report["calls"], report["duplicates"], len(report["seats"])) == (39, 15, 3)
