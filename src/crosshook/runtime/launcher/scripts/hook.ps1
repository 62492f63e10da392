# Written by `crosshook sync`; README.md in this folder says how to check it.
# PowerShell's counterpart of hook.sh: it exits once a reply is printed, and returns if none comes.
param($Folder, $Agent, $Native, $List = 'hooks')
$names = @(if ($env:OS -eq 'Windows_NT') { 'py', 'python' }) + 'python3' + @(15..9 | ForEach-Object { "python3.$_" })
$launch = '-BES', "$Folder/launch.py", $Agent, $Native, $List
# An agent that pipes the payload into the command has piped it into the entry's `set crosshook`.
$piped = Get-Variable crosshook -ValueOnly -ErrorAction Ignore
$OutputEncoding = [Text.UTF8Encoding]::new($false)
foreach ($name in $names) {
    foreach ($python in Get-Command $name -CommandType Application -All -ErrorAction Ignore) {
        $said = if ($piped) { @($piped | & $python @launch) } else { @(& $python @launch) }
        if (!$LASTEXITCODE -and @($said)[-1] -match '^crosshook-reply-(\d):(.*)$') {
            if ($Matches[2]) { [Console]::Out.WriteLine($Matches[2]) }
            # `exit 2` inside -Command can reach the agent as 1, which does not block.
            [Environment]::Exit([int]$Matches[1])
        }
        # Only a Python that is too old, or does not start, leaves the payload for the next.
        $null = '' | & $python -ES -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>$null
        if (!$LASTEXITCODE) { return }
    }
}
