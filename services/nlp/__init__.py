"""What texts mean, and what reviews say."""
