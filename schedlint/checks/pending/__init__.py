"""The checks for pods that stay Pending."""
