"""The OurPlaces loop: a place that you know, four look-alikes, one choice."""
