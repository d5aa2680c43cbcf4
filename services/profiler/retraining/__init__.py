"""Learning from an operator's labelled pictures."""
