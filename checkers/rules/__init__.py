"""The general rules: ways to trade one goal for others. Every module here is loaded, and registers its own."""
