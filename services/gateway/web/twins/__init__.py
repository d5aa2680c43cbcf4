"""What is the Versailles of Korea? Any place and any country, at an address that can be shared."""
