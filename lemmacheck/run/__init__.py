"""A run: its inputs, the order of work, the cache, and the findings that come of it."""
