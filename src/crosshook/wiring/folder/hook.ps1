# Written by `crosshook sync`. PowerShell's counterpart of hook.sh: it exits once a reply is printed.
param($Folder, $Agent, $Native, $List)
$names = if ($env:OS -eq 'Windows_NT') { 'py', 'python', 'python3' } else { , 'python3' }
$python = Get-Command $names -CommandType Application -ErrorAction Ignore | Select-Object -First 1
if (-not $python) { return }
$launch = '-E', "$Folder/launch.py", $Agent, $Native, $List
$journal = @(& $python @launch)
while ($true) {
    if ($journal.Count -and $journal[-1] -match '^crosshook-reply-(\d):(.*)$') {
        if ($Matches[2]) { [Console]::Out.WriteLine($Matches[2]) }
        # `exit 2` inside -Command can reach the agent as 1, which does not block.
        [Environment]::Exit([int]$Matches[1])
    }
    if (-not ($journal -like 'crosshook-step:*')) { return }
    $status = $LASTEXITCODE
    $journal = @($journal | & $python @launch $status)
}
