"""Reads the Python, JavaScript, Ruby and Perl that a command is given inline."""
