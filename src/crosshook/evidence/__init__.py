"""The records of what agents do (`report`), and what is built on them: `witness`, `matrix` and `verify`."""
