"""From photos, a sentence or loved places to a travel profile and places that fit it."""
