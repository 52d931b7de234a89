"""The checks for pods that admission refuses."""
