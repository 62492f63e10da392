"""One folder per agent: everything crosshook knows about it."""
