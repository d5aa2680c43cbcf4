"""Synonyms: the words that an encoder puts nearest to a word."""
