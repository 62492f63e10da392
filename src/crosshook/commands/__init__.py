"""Each changes something: it edits crosshook.toml and syncs, or records what a person allows."""
