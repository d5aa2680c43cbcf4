"""Pictures and words to seven factors."""
