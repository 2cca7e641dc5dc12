"""The search for witnesses among numbers and arrays."""
