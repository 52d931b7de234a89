"""Frozen Kubernetes values and their pure logic."""
