"""Starting and leaving: `import`, `init` and `eject`."""
