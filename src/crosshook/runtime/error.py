"""The error that the command line's functions raise. It is here so that a handler in a clone can import it too."""


class CrosshookError(Exception):
    """A fault the user can mend. The message says where, what, and what to do next."""
