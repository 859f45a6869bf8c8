"""What is stored about marks: nbgrader's gradebook, and our records beside it."""
