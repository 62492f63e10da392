"""What well-known programs do to files. Each module has `accesses(command, judge)`: see `..accesses`."""
