"""What a hook knows of the sandbox that its agent's commands run in."""
