"""What an installed entry starts. ARCHITECTURE.md follows one call through it."""
