"""From a download or submitted/ to one file for each student and notebook."""
