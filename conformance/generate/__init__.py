"""Seeded random cases."""
