"""Times `schedlint check` on generated fleets."""
