"""Measuring and refitting the recommender on the operator's own data."""
