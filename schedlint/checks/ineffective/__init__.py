"""Constraints that let the pods run, but not as written."""
