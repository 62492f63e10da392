"""Reads shell commands without running them.

    walk.walk(text, cwd)             every simple command that the shell would run: start here
    writes.shell_changes(text, cwd)  the files that it writes, and the text
    parser.parse(text)               the syntax tree
    options.Options(args, valued)    a program's flags and operands
    scope                            each value and folder that the shell may have come to
    model                            what a walk finds

Nothing is imported here, so that a call pays only for the modules it uses.
"""
