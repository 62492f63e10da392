"""The tree that an administrator copies to `/`, so that a policy holds for every user of a machine."""
