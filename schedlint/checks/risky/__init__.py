"""Workloads that invite trouble, or whose fate is not known."""
