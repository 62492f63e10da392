"""Reads PowerShell and cmd, for `shell.walk`, which loads this only when it meets them.

syntax      PowerShell's grammar; `powershell` follows the tree
cmdlets     each cmdlet that we know, as a wrapper of the POSIX command that does the same
cmd         cmd's grammar; `utilities` is to its commands what `cmdlets` is to PowerShell's
starting    the command lines of powershell.exe and cmd.exe
"""
