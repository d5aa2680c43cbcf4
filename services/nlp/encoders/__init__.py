"""Text encoders: where they come from, how they run, and which one serves reviews."""
