"""An agent's payload in, its reply out, and the same the other way round. Which kinds a call counts as."""
