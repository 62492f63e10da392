# Written by `crosshook sync`; README.md in this folder says how to check it.
# PowerShell's counterpart of hook.sh: it exits once a reply is printed, and returns if none comes.
param($Folder, $Agent, $Native, $List = 'hooks')
$entry = $MyInvocation.Line
$launch = '-BES', "$Folder/launch.py", $Agent, $Native, $List
# An agent that pipes the payload into the command has piped it into the entry's `set crosshook`.
$piped = Get-Variable crosshook -ValueOnly -ErrorAction Ignore
$OutputEncoding = [Text.UTF8Encoding]::new($false)

function Send-Reply($code, $text) {
    if ($text) { [Console]::Out.WriteLine($text) }
    # `exit 2` inside -Command can reach the agent as 1, which does not block.
    [Environment]::Exit($code)
}

function Start-Launcher($python) {
    $said = try { if ($piped) { $piped | & $python @launch } else { & $python @launch } } catch { '' }
    if (!$LASTEXITCODE -and ($said -join "`n") -match '(?s)crosshook-reply-(\d):(.*)$') {
        Send-Reply ([int]$Matches[1]) $Matches[2]
    }
    if (($said -join "`n") -match 'crosshook-why:([^"\\\n]*)$') { $Matches[1] }
}

function Test-Python($python) {
    try { $null = '' | & $python -ISc 'import json, sys; sys.exit(sys.version_info < (3, 9))' 2>$null; !$LASTEXITCODE }
    catch { $false }
}

function Find-OnPath {
    foreach ($name in $args) { (Get-Command $name -CommandType Application -All -ErrorAction Ignore).Source }
}

$names = @(if ($env:OS -eq 'Windows_NT') { 'py', 'python' }) + 'python3'
$first = "$(Find-OnPath @names | Select-Object -First 1)"
# It holds the first Python on PATH, and the one that served in its place.
$cache = if ($env:XDG_CACHE_HOME) { $env:XDG_CACHE_HOME } else { "$HOME/.cache" }
$note = "$(if ($env:CROSSHOOK_CODE) { $env:CROSSHOOK_CODE } else { "$cache/crosshook/code" })/python/powershell-1"
$kept = if ([IO.File]::Exists($note)) { [IO.File]::ReadAllLines($note) }
$python = if ($kept -and $kept[0] -eq $first) { $kept[1] } else { $first }
$why = if ($python) { Start-Launcher $python }

# No reply came. If that Python will not do, the payload is still unread, and another may.
if (!$python -or !(Test-Python $python)) {
    $why = 'Here no Python 3.9 or later was found, and the hooks need it. To get it: winget install Python.Python.3.13.'
    $places = @(
        "$HOME/.local/bin/python3*"
        if ($env:LOCALAPPDATA) { "$env:LOCALAPPDATA/Programs/Python/Python3*/python.exe" }
        if ($env:LOCALAPPDATA) { "$env:LOCALAPPDATA/Python/pythoncore-3*/python.exe" }
        if ($env:ProgramFiles) { "$env:ProgramFiles/Python3*/python.exe" }
        if ($env:APPDATA) { "$env:APPDATA/uv/python/*/python.exe" }
        "$HOME/*conda3/python.exe", "$HOME/miniforge3/python.exe"
    )
    $names += @(15..9 | ForEach-Object { "python3.$_" })
    foreach ($other in @(Find-OnPath @names) + @((Get-Item $places -Force -ErrorAction Ignore).FullName)) {
        if ($other -and $other -ne $python -and (Test-Python $other)) {
            try {
                $null = [IO.Directory]::CreateDirectory((Split-Path $note))
                [IO.File]::WriteAllLines($note, [string[]]($first, $other))
            } catch {}
            $why = Start-Launcher $other
            break
        }
    }
}

$form, $starts = switch ("${Agent}:$Native") {
    # forms
}
function Send-Notice($text) {
    if ($form) { Send-Reply 0 $form.Replace('@', $text) } else { [Console]::Error.WriteLine($text) }
}
if ($starts) { return Send-Notice "crosshook cannot run here. $(if ($why) { $why } else { 'To see why, run: crosshook doctor' })" }
# A gate's entry holds its refusal, in the agent's own form.
if ($entry -notmatch "(WriteLine\()?'([^']*crosshook could not run\. [^']*)'") { return }
$by_status, $refusal = $Matches[1], $Matches[2]
if (Test-Path -LiteralPath "$Folder/open/$Agent.$Native") { return }
if (Test-Path ~/.crosshook-pause -NewerThan (Get-Date).AddHours(-1) -OlderThan (Get-Date).AddMinutes(1)) {
    return Send-Notice "crosshook is paused and cannot run, so no hook has judged this. $why".Trim()
}
if ($why) { $refusal = $refusal -replace '(?<=not run\. ).*?(?= Or pause)', "$why".Replace('$', '$$') }
$refusal = $refusal.Replace('touch ~', 'echo 1 >> ~')
if ($by_status) { [Console]::Error.WriteLine($refusal); Send-Reply 2 }
Send-Reply 0 $refusal
