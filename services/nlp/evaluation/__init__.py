"""Comparing encoders on the TourBERT paper's tasks."""
