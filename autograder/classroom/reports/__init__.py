"""What `posenc grade` writes for people to read."""
