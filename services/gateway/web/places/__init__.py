"""Searching the catalogue, a place's page, and what a visitor says of a place."""
