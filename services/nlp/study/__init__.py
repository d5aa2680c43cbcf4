"""The TourBERT paper's user study: people rate clusters of photos that two encoders made."""
