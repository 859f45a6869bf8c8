"""Who is in the class, and whose a file or a row of the LMS is."""
