"""Fixes as edits of files: the safe ones that `--fix` makes, and the YAML of the checked ones."""
