"""Drawn covers for places that have no photo."""
