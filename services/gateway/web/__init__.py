"""The pages that travellers see."""
