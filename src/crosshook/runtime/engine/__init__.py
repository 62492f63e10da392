"""Hooks in, Trace out. `decide` combines the answers, and reaches what is outside it only through `circumstances`."""
