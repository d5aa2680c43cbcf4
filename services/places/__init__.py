"""The catalogue, travellers' profiles and recommendations."""
