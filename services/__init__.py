"""Roamkin: a travel recommender that needs no history."""
