"""What a call does: the commands it runs, the files it reads and writes, and the addresses it reaches.

account     all of that for one call: start here
survey      finds it, and tells a subclass of each command and each access in turn
shell/      reads a command line; `patch` reads a patch, `code/` a one-liner, `tool_calls` every other tool
programs/   what well-known programs do with their arguments; `arguments` resolves those
changes     the written files and their text, for `Event.files`
"""
