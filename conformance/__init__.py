"""Holds schedlint against a real Kubernetes control plane. Not part of the installed package."""
