"""What runs on every hook call: standard library only, Python 3.9+."""
