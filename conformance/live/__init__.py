"""Runs cases on a real control plane and records what it does."""
