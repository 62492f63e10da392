"""What `witness` and `verify` share: a probe hook, a scripted session that sets it off, and how to judge that."""
