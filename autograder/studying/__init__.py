"""For learners: the work folder, its start page, and a score for saved notebooks."""
