"""Workloads that run, and invite trouble."""
