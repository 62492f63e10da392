# Written by `crosshook sync --managed`.
# PowerShell's counterpart of hook.sh: it exits once a reply is printed, and returns if none comes.
param($Folder, $Agent, $Native, $List)
$launch = '-BEsS', "$Folder/launch.py", $Agent, $Native, $List
# An agent that pipes the payload into the command has piped it into the entry's `set crosshook`.
$piped = Get-Variable crosshook -ValueOnly -ErrorAction Ignore
$OutputEncoding = [Text.UTF8Encoding]::new($false)
# Never from PATH, which is the user's, and often leads into the repo.
$places = "$Folder/../bin/python.exe", "$Folder/../bin/python3", 'C:/Program Files/Python3*/python.exe', '/usr/bin/python3'
if ([IO.Path]::DirectorySeparatorChar -ne '/') { $places = $places[0, 2] }
foreach ($python in $places | ForEach-Object { Get-Item $_ -Force -ErrorAction Ignore }) {
    $said = if ($piped) { @($piped | & $python.FullName @launch) } else { @(& $python.FullName @launch) }
    if (!$LASTEXITCODE -and @($said)[-1] -match '^crosshook-reply-(\d):(.*)$') {
        if ($Matches[2]) { [Console]::Out.WriteLine($Matches[2]) }
        # `exit 2` inside -Command can reach the agent as 1, which does not block.
        [Environment]::Exit([int]$Matches[1])
    }
    if ($LASTEXITCODE -ne 78) { return }
}
