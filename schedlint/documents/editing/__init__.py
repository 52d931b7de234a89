"""Changes to the fields of a document, made in its text."""
