"""The library of encoded papers."""
