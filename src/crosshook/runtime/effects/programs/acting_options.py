"""The options with which a program writes a file or runs another program."""

from __future__ import annotations

from crosshook.runtime.effects.programs import program
from crosshook.runtime.effects.shell.options import Options, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.effects.shell.model import SimpleCommand

# In any program, their value is a file that is written, unless it is the name of a format.
_OUTPUTS = (
    "--output --output-file --outfile --out-file --out --output-path --log-file --logfile --junitxml --junit-xml "
    "--result-file --report-file --outputFile --outFile --basetemp"
)
_FORMATS = names(
    "json jsonc jsonl ndjson yaml yaml-stream yml text txt table tsv csv wide name none plain pretty raw short long "
    "full verbose html xml markdown md stream static github sarif junit - true false stdout cat"
)
# By program: further options of that kind. `programs.OUTPUTTERS` lists the programs.
OWN_OUTPUTS = {
    "find": "-fprint -fprint0 -fprintf -fls",
    "go": "-o -coverprofile -cpuprofile -memprofile",
    "openssl": "-out -keyout",
    "pg_dump": "-f --file",
    "curl": "-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr",
    "wget": "-o -a --append-output",
    "less": "-o -O",
    **dict.fromkeys(
        names("cc gcc g++ clang clang++ rustc pandoc tree shuf gpg eslint time strace pip-compile ruff"), "-o"
    ),
}
_OUR_WRITERS = ("report", "bundle", "sync")  # the commands of crosshook that take --out
_WRITE_IN_PLACE = (
    "--fix --fix-only --write --in-place --inplace --output-dir --output-directory --out-dir --outdir --outDir --init "
    "--updateSnapshot --update-snapshots --snapshot-update"
)
_RUN = "--exec --execute --eval --pager --editor --shell --script-shell --node-options --rsh --rsync-path"
_RUN_ENDINGS = ("-command", "-program", "-exec", "-script")
# By program: those that write, run a program, or set something with which it would.
_OWN_ACTING = {
    "git": "--ext-diff --textconv --open-files-in-pager --upload-pack --receive-pack --exec-path --config-env --extcmd",
    "git grep": "-O",
    "git clone": "-u -c --config --template",
    "git ls-remote": "-u",
    "git archive": "-o --remote",
    "git format-patch": "-o",
    "git rebase": "-x",
    "git difftool": "-x -t --tool",
    "find": "-delete -exec -execdir -ok -okdir",
    "fd": "-x -X --exec-batch",
    "rg": "--pre --hostname-bin",
    "sed": "-i",
    "awk": "-i -o -p -d --include --profile --pretty-print --dump-variables",
    "yq": "-i -s --split-exp",
    "sort": "-o",
    "base64": "-o",
    "iconv": "-o",
    "curl": "-o -O -J -K --remote-name --remote-name-all --config",
    "wget": "-O -e -P --output-document --use-askpass",
    "go": "-exec -toolexec -vettool -w",
    "gofmt": "-w",
    "prettier": "-w",
    "cargo": "--config -Z",
    "make": "-E -f --file --makefile",
    "ruff": "--add-noqa --config",
    "mypy": "--install-types --python-executable --html-report --xml-report --txt-report --cobertura-xml-report",
    "tsc": "--declarationDir --tsBuildInfoFile --generateTrace",
    "clang-format": "-i",
    "biome": "--apply",
    **dict.fromkeys(("jest", "vitest", "npm test", "pnpm test", "yarn test", "bun test"), "-u --update"),
    "man": "-P -H --html",
    "bat": "--paging",
    "file": "-C --compile",
    "pytest": "-o --override-ini",
    "rsync": "-e",
    "ssh": "-o -F -E",
    "scp": "-o -F -S",
    "tar": "-I -F --checkpoint-action --index-file",
    "zip": "-TT",
    "printf": "-v",  # the shell runs a substitution in the subscript of such a name
    "test": "-v",
    "[": "-v",
}
_WHOLE_OPTIONS = names("--text --remotes --extract --check")  # and not the start of another
_LIKE = {"gsed": "sed", "gawk": "awk", "fdfind": "fd", "batcat": "bat"}
_ONE_DASH = ("find", "go", "gofmt", "openssl", "printf", "test", "[")  # their options are not clustered
_VALUED = {
    "sed": "-e -f -l",
    "awk": "-F -v -f -e",
    "sort": "-k -t",
    "curl": "-H -d -X -u -A -w -F -m",
    "git": "-e -m -S -G",
    **dict.fromkeys(("grep", "egrep", "rg"), "-e --regexp"),
}


def _name(command: SimpleCommand) -> str:
    return _LIKE.get(command.name) or program(command.name)


def outputs(command: SimpleCommand) -> list[tuple[str, str]]:
    """Each such option, and the file."""
    name, args = _name(command), command.args
    if name == "crosshook":
        return _our_own(args)
    wanted = f"{_OUTPUTS} {OWN_OUTPUTS.get(name, '')}".split()
    if name == "git":
        wanted = ["--output", *["-o"] * ("archive" in args[:3])]
        args = ["--output" + arg[len(arg.partition("=")[0]) :] if _starts("--output", arg) else arg for arg in args]
    if name in _ONE_DASH:
        words = [piece for arg in args for piece in (arg.split("=", 1) if arg.startswith("-") else [arg])]
        pairs = [(option, file) for option, file in zip(words, words[1:]) if option in wanted]
    else:
        given = Options(_with_options(name, args), " ".join([*wanted, _VALUED.get(name, "")]), stop=command.wraps)
        pairs = [pair for pair in given.pairs if pair[0] in wanted]
    is_general = name not in OWN_OUTPUTS and name != "git"
    return [
        (option, file) for option, file in pairs if file and not (is_general and _is_a_format(file)) and file != "-"
    ]


def _our_own(args: list[str]) -> list[tuple[str, str]]:
    """argparse takes any start of a long option, and `-o=FILE`. For the other commands, `--out` is `--outcome`."""
    if "".join(Options(args).operands[:1]) not in _OUR_WRITERS:
        return []
    spellings = ["-o", *("--output"[:end] for end in range(3, 9))]
    given = Options([f"--out{arg[2:]}" if arg.startswith("-o=") else arg for arg in args], " ".join(spellings))
    return [(option, file) for option, file in given.pairs if option in spellings and file not in ("", "-")]


def _is_a_format(value: str) -> bool:
    return value.lower() in _FORMATS or "=" in value or value.startswith("-")  # such as jsonpath={.x}


def _starts(option: str, arg: str) -> bool:
    """git and GNU's programs take any start of a long option."""
    typed = arg.partition("=")[0]
    return len(typed) > 3 and typed.startswith("--") and option.startswith(typed)


def acting(command: SimpleCommand) -> set[str]:
    """Those that it is given, as they are typed."""
    name, args = _name(command), command.args
    verb = "".join(Options(args, "-C -c", stop=True).operands[:1])
    own = f"{_OWN_ACTING.get(name, '')} {_OWN_ACTING.get(f'{name} {verb}', '')}".split()
    given = flags_of(name, args)
    found = {
        flag for flag in given if flag in (*own, *_WRITE_IN_PLACE.split(), *_RUN.split()) or flag.endswith(_RUN_ENDINGS)
    }
    if name in ("git", "sed", "sort", "tar", "awk", "wget", "curl"):
        longer = (
            *own,
            "--output",
            "--in-place",
            "--exec",
            "--compress-program",
            "--to-command",
            "--use-compress-program",
        )
        found |= {flag for flag in given - _WHOLE_OPTIONS for option in longer if _starts(option, flag)}
    if name == "git" and Options(args, "-C -c", stop=True).has("-c"):
        found.add("-c")
    found |= _by_value(name, args)
    if set(Options(args, "-o --output").values("-o", "--output")) == {"/dev/null"}:
        found -= {"-o", "--output"}
    return found | {option for option, file in outputs(command) if file != "/dev/null"}


def flags_of(name: str, args: list[str]) -> set[str]:
    if name in _ONE_DASH:
        return {arg.partition("=")[0] for arg in args if arg.startswith("-")}
    return Options(_with_options(name, args), _VALUED.get(_LIKE.get(name, name), "")).flags | {"-TT"} & set(args)


def _with_options(name: str, args: list[str]) -> list[str]:
    """The words among which options count. A task runner hands on those after `--`."""
    return args if name in ("git", "grep", "egrep", "rg", "cat", "ls") else [arg for arg in args if arg != "--"]


def _by_value(name: str, args: list[str]) -> set[str]:
    options = Options(args, "--cov-report -w --write-out")
    if name == "make":  # a variable may be, or be part of, any command
        return {"=" for operand in options.operands if "=" in operand}
    marks = {"--cov-report": ":"} if name != "curl" else {"-w": "%output{", "--write-out": "%output{"}
    pairs = (pair for pair in options.pairs if not pair[1].startswith("term"))
    return {option for option, value in pairs if option in marks and marks[option] in value}
