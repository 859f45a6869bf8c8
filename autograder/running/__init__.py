"""Runs a saved notebook in another process, for `posenc check` and `posenc grade`."""
