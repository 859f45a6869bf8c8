"""A homework: its notebooks and points, its release, its deadlines."""
