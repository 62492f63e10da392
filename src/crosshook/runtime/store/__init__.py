"""What lasts between calls, in the user's state folder."""
