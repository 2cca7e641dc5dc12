"""The proof engine: one context, one kind of rule, and one search. It knows no mathematics of its own."""
