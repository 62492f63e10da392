"""Our reading of PowerShell against PowerShell's own parser, on seeded scripts. It parses them, and runs none."""

import json
import random
import shutil
import subprocess

from crosshook.runtime.effects.windows.syntax import parse

# For each script: whether it has errors, and each command's words. A word that is not constant is null.
ORACLE = """
$A = 'System.Management.Automation.Language'
$out = foreach ($text in (Get-Content -Raw -Encoding utf8 $args[0] | ConvertFrom-Json)) {
    $errors = $null
    $tree = ("$A.Parser" -as [type])::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = foreach ($command in $tree.FindAll({ $args[0].GetType().Name -eq 'CommandAst' }, $true)) {
        , @(foreach ($word in $command.CommandElements) {
            switch ($word.GetType().Name) {
                'StringConstantExpressionAst' { $word.Value }
                'CommandParameterAst' { '-' + $word.ParameterName + $(if ($word.Argument) { ':' })
                                        if ($word.Argument) { $word.Argument.Value } }
                default { $null }
            }
        })
    }
    $all = @(if ($commands -and $commands[0] -is [string]) { , $commands } else { $commands })
    @{ broken = [bool]$errors; commands = $all }
}
ConvertTo-Json -InputObject @($out) -Depth 5 -Compress -EscapeHandling EscapeNonAscii
"""
NAMES = ["Get-Thing", "tool", "tool.exe", ".\\run.ps1", "& 'my tool'", "7z", "ForEach-Object", "iffy", ". .\\lib.ps1"]
WORDS = [
    *["a", "C:\\x\\y", "..\\*.txt", "a#b", "a>b", "k=v", "--long", "--k=v", "-Name", "\u2013Name", "-Name:x", "a` b"],
    *["'a b'", "'it''s'", '"a""b"', '"a`tb`""', "\u2018a\u2019", "\u201ca\u201d", "a'b c'd", "'a'b", '"a\\"', "''"],
    *["'; no'", '"| no"', "'$(no)'", '"`$(no)"', "@'\nno 'x'\n'@", '@"\nno "x"\n"@', "<# no #>", "`\n x", "~", "*"],
    *[
        "$v",
        "$v.Name",
        "$v[0]",
        "${a b}",
        "$env:HOME\\x",
        '"$v\\x"',
        "@v",
        "a,b",
        "a , 'b'",
        "2>&1",
        "> out",
        "*>$null",
    ],
]
NESTED = ["(%)", "$(%)", "@(%)", "{ % }", '"a $(%) b"', "@{ k = % }", "(%).Name", '@"\n$(%)\n"@', "x$(%)", "$(%)x"]
SHAPES = [
    *["% | %", "% |\n %", "% && %", "% || %", "$v = %", "[string]$v = %", "$a, $b = %", "$v += %", "% # no", "& { ! }"],
    *["if (%) { ! } elseif ($v -eq 1) { ! }\nelse { ! }", "foreach ($i in %)\n{ ! }", "while (-not (%)) { !; break }"],
    *[
        "for ($i = 0; $i -lt 2; $i++) { ! }",
        "do { ! } until (%)",
        "try { ! } catch [IO.IOException] { ! } finally { ! }",
    ],
    *["switch -Regex (%) { 'a' { ! } default { ! } }", "function f($a = 1) { ! }", "return %", "1..3 | %", "'a' + (%)"],
    *["function f { param([Parameter(Mandatory)][int[]]$a) ! }", "[IO.Path]::Combine('a', (%))", "$v.Where({ ! })"],
    *["function f { param([ValidateScript({ ! })][string]$a) }"],
    *["$v = if ($a) { ! }", "$v = $a ? (%) : 2", '"{0}" -f\n (%)', "$v = @{ a = 1; 'b' = %\n c = { ! } }"],
]


def command(rng, depth):
    nests = [depth and rng.random() < 0.2 for _ in range(rng.randrange(4))]
    words = [filled(rng.choice(NESTED), rng, depth - 1) if nest else rng.choice(WORDS) for nest in nests]
    return " ".join([rng.choice(NAMES), *words])


def filled(shape, rng, depth):
    return "".join(command(rng, depth) if c == "%" else script(rng, depth) if c == "!" else c for c in shape)


def script(rng, depth):
    shapes = [rng.choice(SHAPES) if depth and rng.random() < 0.6 else "%" for _ in range(rng.randint(1, 2))]
    return rng.choice(["\n", "; ", "\r\n"]).join(filled(shape, rng, max(depth - 1, 0)) for shape in shapes)


def commands_in(tree):
    if isinstance(tree, tuple) and len(tree) == 3 and tree[2] is True:
        yield [word[1] if word[0] in ("text", "parameter") else None for word in tree[0]]
    for part in tree if isinstance(tree, tuple | list) else ():
        yield from commands_in(part)


def test_we_find_the_commands_and_words_that_powershell_does(tmp_path):
    rng = random.Random(20)
    scripts = [script(rng, rng.randint(1, 3)) for _ in range(3000)]
    (tmp_path / "scripts.json").write_text(json.dumps(scripts))
    (tmp_path / "oracle.ps1").write_text(ORACLE)
    argv = [shutil.which("pwsh") or "pwsh", "-NoProfile", "-File", "oracle.ps1", "scripts.json"]
    environment = {
        "HOME": str(tmp_path),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }
    done = subprocess.run(argv, cwd=tmp_path, env=environment, capture_output=True, check=True, timeout=300)
    sound = [(text, said) for text, said in zip(scripts, json.loads(done.stdout), strict=True) if not said["broken"]]
    assert len(sound) > 2000
    wrong = []
    for text, said in sound:
        statements, problem = parse(text)
        ours, theirs = sorted(commands_in(statements), key=repr), sorted(said["commands"], key=repr)
        if problem or ours != theirs:
            wrong.append((text, problem, ours, theirs))
    assert not wrong, "\n".join(map(repr, sorted(wrong, key=lambda each: len(each[0]))[:8]))
