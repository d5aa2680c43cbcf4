"""Jobs that fetch the places of a city from TripAdvisor or Wikivoyage."""
