"""The pages on which people take part in a study."""
