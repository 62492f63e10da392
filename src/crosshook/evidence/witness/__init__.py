"""Measures a real agent, and makes the records that grades are computed from."""
