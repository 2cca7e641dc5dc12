"""The general rules: ways to trade one goal for others. proving.py lists the modules that register some."""
