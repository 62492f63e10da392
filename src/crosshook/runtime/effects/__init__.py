"""What a call does: the commands it runs, the files it reads and writes, and the addresses it reaches.

call_effects  all of that for one call: start here
following     finds it in a command line, and `tool_calls` in any other call; `survey` is where they note it
shell/        reads a command line; `windows/` reads PowerShell and cmd, `patch` a patch, and `code/` a one-liner
programs/     what well-known programs do with their arguments; `arguments` resolves those, and `searching` finds the
              files that a glob or a listing names
changes       the written files and their text, for `Event.files`
"""
