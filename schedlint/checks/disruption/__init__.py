"""The checks for what happens next: updates, scale-ups, drains and lost nodes."""
