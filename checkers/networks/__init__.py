"""Network classes and piecewise linear functions. Every module here is loaded, and registers its rules."""
