"""Runs a committed command line on Windows, so that it means what it does under sh."""
