"""Admission, the controllers, and what happens at apply, rollout, scale-up, drain and loss."""
