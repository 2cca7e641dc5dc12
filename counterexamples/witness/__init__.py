"""A witness as text, its check by the kernel, and the clauses evaluated at it."""
