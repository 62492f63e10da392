"""Each feature turns its tables of crosshook.toml into claims on files. None imports `sync` or another."""
