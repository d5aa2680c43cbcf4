"""A copy, in arrays, of what ranking needs from the database. Every use brings it up to date first."""
