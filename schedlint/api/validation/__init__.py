"""The API server's validation. Every rule here is held against real servers by scripts/record_validation.py."""
