"""One ranked list from whatever is known of a traveller."""
