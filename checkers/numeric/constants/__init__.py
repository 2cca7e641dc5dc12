"""Floats for the defined operators. Each module here has `OPERATORS`; an operator in none has no known value."""
