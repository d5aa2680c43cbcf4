"""The pictures of the catalogue's places."""
