"""A saved notebook: read it, align it with its master, and score it."""
