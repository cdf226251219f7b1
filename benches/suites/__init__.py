"""One suite in each file."""
