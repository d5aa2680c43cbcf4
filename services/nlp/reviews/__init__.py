"""Reviews: keeping, analysing and finding them."""
