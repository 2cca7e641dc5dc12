"""Expectations and laws. Every module here is loaded, and registers its rules."""
