"""Policy that many repos share: fetched once, pinned, and copied into each."""
