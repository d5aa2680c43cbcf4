"""Topics: what a set of texts is about."""
