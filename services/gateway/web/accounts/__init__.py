"""Signing up, in and out, and a visitor's own data."""
