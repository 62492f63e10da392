"""Ships a project's policy as each agent's own plugin, and as one file."""
