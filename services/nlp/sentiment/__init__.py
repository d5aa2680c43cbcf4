"""Sentiment and aspects: the models, and how they are fitted."""
