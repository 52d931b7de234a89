"""Rules that are declared in their file."""
