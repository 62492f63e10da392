"""Keeps a project's files as they were before each call, and takes a call back. docs/undo.md has the format.

store        the database: what each folder held, the steps, and the calls that are open
copies       the files' contents, by their hash; `git_folders` keeps each `.git`, and with it the committed files
scanning     compares the disk with the store
journal      says whose step a change is
restoring    takes steps back
limits       says when something is old, or too much; `forgetting` then removes it
"""
