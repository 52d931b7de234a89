"""Paths to documents: discovery, YAML as kubectl reads it, Helm and Kustomize, and field positions."""
