"""What a secret is, for the guard, redaction, the log, import and packs.

labels       the names that mark one
likeness     whether a value is one, or a placeholder, a default, a word or code
in_text      known formats, and what a label marks
in_commands  the places in a command that take one
files        the files that hold them
settings     reads such a file
known        the real values, in the project's secret files and in the environment
hiding       takes them out of a tool's output
"""

REDACTED = "[redacted]"
