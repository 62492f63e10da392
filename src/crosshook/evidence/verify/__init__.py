"""Proves a repo's own wiring and policy, in a throwaway copy."""
