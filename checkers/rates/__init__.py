"""Rates: finding the constant that `≲` hides, and proving that none serves."""
