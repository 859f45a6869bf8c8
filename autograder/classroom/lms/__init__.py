"""The two ends of grading that face an LMS: submissions in, and marks out."""
