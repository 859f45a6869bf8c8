"""Grading a class: submissions in; gradebook, feedback, report and LMS files out."""
