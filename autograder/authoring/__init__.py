"""`posenc build`: from one source per notebook to the solved and the student version."""
