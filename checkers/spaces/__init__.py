"""Sets, measures, norms of functions and covers. Every module here is loaded, and registers its rules."""
