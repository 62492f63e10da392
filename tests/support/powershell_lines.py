"""Seeded lines of PowerShell, with branches, failures, loops, quoting and odd line ends."""

_FILLERS = {
    "V": ["'a'", "'b'", "'gone'", "'a/b'", "'f1'", "'f2'", "'ok'", "'run'", "'p q'", "(say)", "$y", '"$x$y"', "$null"],
    "W": [
        "one",
        "'c; d'",
        '"e | f"',
        "'it''s'",
        "'$(no)'",
        '"`$(no)"',
        "$x",
        '"$x"',
        '"${y}z"',
        "$l",
        "$l[1]",
        "(say)",
    ],
    "D": ["a", "b", "a/b", "gone", "made", "$x", "f1"],
    "F": ["f1", "f2", "new", "a/f1", "b/new", '"new$x"'],
}
_FILLERS["W"] += ["(mute)", "$u", "$env:U", "$env:E", '"$(say)"', "$_"]
_PROGRAMS = ["ok", "run", "no", "flip", "& $x", "& 'run'", "fn"]
_STATE = """
$x = @V
$y = @V
$x += 'b'
$l = @V, @V
$l += @V
$env:E = @V
$x = if ($(flip; $?)) { @V } else { @V }
$x = switch ($y) { 'a' { @V } default { @V } }
$ErrorActionPreference = 'Stop'
Set-Location @D
cd @D
Set-Location @D -ErrorAction Stop
Set-Location @D -ErrorAction SilentlyContinue
Push-Location @D
Pop-Location
$null = New-Item -ItemType Directory made
Remove-Item a/b/f2; Remove-Item a/b
Remove-Item @F
Set-Content @F one
Add-Content -Path @F -Value one
'one' > @F
'one' | Out-File @F
Copy-Item f1 @F
Move-Item f2 @F
[pscustomobject]@{a=1} | Export-Csv @F
Get-ChildItem a -Filter f* | Remove-Item
break
continue
return
throw 'no'
exit 1
""".strip().split("\n")
_SHAPES = """
#; #
#; #; #
#⏎#
§ && §; #
§ || §; #
cd @D && §; #
cd @D || §; #
if ($(flip; $?)) { # }; #
if ($x -eq 'a') { # } else { # }; #
if ($(no; $?)) { # } elseif (Test-Path a) { # }⏎else { # }; #
if (Test-Path @D) { # }; #
switch ($x) { 'a' { # } 'ok' { # } default { # } }; #
foreach ($x in 'a', 'b', 'gone') { # }; #
foreach ($y in (say)) { # }; #
while ($(flip; $?)) { # }; #
do { # } while ($(flip; $?)); #
'a', 'b' | ForEach-Object { # }; #
try { # } catch { # }; #
try { #; # } finally { § }; #
function fn { # }; fn; #
& { # }; #
Invoke-Expression %; #
Set-Content s.ps1 %; ./s.ps1; #
""".strip().split("\n")


def line(rng):
    text = f"{_script(rng, 0, frozenset())}; run $x $y"
    return (
        text.replace("\n", "\r\n").replace("run $x", "run `\r\n $x")
        if rng.random() < 0.2 and "'run $x" not in text
        else text
    )


def _script(rng, depth, used):
    """`used` keeps a function, or a script, from running itself without end."""
    if depth > 2 or rng.random() < depth * 0.35:
        return _command(rng, used) if rng.random() < 0.45 else _filled(rng.choice(_STATE), rng)
    shape = rng.choice([each for each in _SHAPES if not any(mark in each for mark in used)])
    used |= {mark for mark in ("function", "s.ps1") if mark in shape}
    pieces = {
        "#": lambda: _script(rng, depth + 1, used),
        "§": lambda: _command(rng, used),
        "%": lambda: "'" + _script(rng, depth + 1, used).replace("'", "''") + "'",
        "⏎": lambda: "\n",
    }
    return "".join(pieces[char]() if char in pieces else char for char in _filled(shape, rng))


def _command(rng, used):
    programs = _PROGRAMS[:-1] if "function" in used else _PROGRAMS
    return _filled(rng.choice(programs) + " @W" * rng.randrange(3), rng)


def _filled(text, rng):
    for name, options in _FILLERS.items():
        while f"@{name}" in text:
            text = text.replace(f"@{name}", rng.choice(options), 1)
    return text
