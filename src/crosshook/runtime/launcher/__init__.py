"""What an installed entry starts. docs/wiring.md follows one call through it."""
