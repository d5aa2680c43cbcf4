"""Pretraining a BERT on an operator's corpus, from scratch as TourBERT was, or from a checkpoint."""
