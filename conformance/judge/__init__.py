"""Compares what schedlint says with what was recorded."""
