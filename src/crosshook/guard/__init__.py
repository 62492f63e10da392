"""Sets up, checks and explains the built-in guard. Its rules are in `runtime/builtins/guard`."""
