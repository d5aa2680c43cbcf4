"""Insights: topics, the photo map, words, and the three-layer network."""
