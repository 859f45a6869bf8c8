"""Right answers, written independently of the library: one module per module of exercises."""
